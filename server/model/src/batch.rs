//! The tokens of one forward pass, as part of a tree.
//!
//! Every token that the decoder has seen has a slot in the cache. A token attends to a prefix of
//! the slots, which is the prompt, and to the slots of its own branch. So a prompt is stored and
//! read once for all its samples, and samples share slots until they part.

#[derive(Clone, Debug)]
pub struct Row {
    pub token: u32,
    /// The row attends to the slots below this.
    pub prefix: usize,
    /// And to these, which end with its own unless it is the last of the prefix.
    pub branch: Vec<u32>,
}

impl Row {
    pub fn position(&self) -> usize {
        self.prefix + self.branch.len() - 1
    }
}

#[derive(Clone, Debug)]
pub struct Batch {
    /// The slot of the first row; the others follow. What the cache held from here on is dropped.
    pub start: usize,
    pub rows: Vec<Row>,
}

impl Batch {
    /// Tokens that continue the prefix at the slot `start`.
    pub fn prompt(start: usize, tokens: &[u32]) -> Self {
        let rows = tokens.iter().zip(start + 1..);
        let rows = rows.map(|(&token, prefix)| Row { token, prefix, branch: Vec::new() });
        Self { start, rows: rows.collect() }
    }

    /// Appends a whole branch off the first `prefix` slots.
    pub fn push_branch(&mut self, prefix: usize, tokens: &[u32]) {
        let first = self.end() as u32;
        for (&token, slot) in tokens.iter().zip(first..) {
            self.rows.push(Row { token, prefix, branch: (first..=slot).collect() });
        }
    }

    /// The first free slot after this batch.
    pub fn end(&self) -> usize {
        self.start + self.rows.len()
    }

    /// Whether each row sees something, and nothing after itself. Kernels rely on it.
    pub(crate) fn is_causal(&self) -> bool {
        self.rows.iter().zip(self.start..).all(|(row, own)| {
            row.prefix + row.branch.len() > 0
                && row.prefix <= own + 1
                && row.branch.iter().all(|&slot| slot as usize <= own)
        })
    }
}
