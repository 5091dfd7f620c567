//! An open file: its text as the editor has it, and sites that follow its edits.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, Weak};

use tiller_prover::{Edit, Site, Source};
use tokio::sync::watch;
use tower_lsp_server::gen_lsp_types::{Position, TextDocumentContentChangeEvent as Change, Uri};

use super::completions::AtCursor;
use super::counterexamples::Counterexample;
use super::position;
use super::requests::code_action::Fit;

#[derive(Clone)]
pub struct Snapshot {
    pub text: Arc<str>,
    pub version: i32,
}

impl Snapshot {
    pub fn offset(&self, position: Position) -> usize {
        position::offset(&self.text, position)
    }
}

/// Where a site stands now, or `None` once an edit has cut into it.
type Tracked = Mutex<Option<Site>>;

/// A site that follows the edits of its document.
#[derive(Clone)]
pub struct Mark(Arc<Tracked>);

impl Mark {
    pub fn site(&self) -> Option<Site> {
        self.0.lock().unwrap().clone()
    }
}

pub struct Document {
    pub uri: Uri,
    pub path: PathBuf,
    now: watch::Sender<Snapshot>,
    marks: Mutex<Vec<Weak<Tracked>>>,
    pub completions: Mutex<AtCursor>,
    pub fit: Mutex<Option<Fit>>,
    pub counterexamples: Mutex<Vec<Counterexample>>,
}

/// A buffer that is not a file gets plain Lean, outside every project.
pub fn path_of(uri: &Uri) -> PathBuf {
    match uri.0.strip_prefix("file://") {
        Some(path) => {
            percent_encoding::percent_decode_str(path).decode_utf8_lossy().as_ref().into()
        }
        None => std::env::temp_dir().join(uri.0.replace('/', "-")),
    }
}

/// Less what it leaves as it was, at both ends: editors may send a whole text for one key.
fn narrowed(text: &str, range: Range<usize>, new: &str) -> Edit {
    fn shared(pairs: impl Iterator<Item = (char, char)>) -> usize {
        pairs.take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum()
    }
    let old = &text[range.clone()];
    let head = shared(old.chars().zip(new.chars()));
    let tail = shared(old[head..].chars().rev().zip(new[head..].chars().rev()));
    Edit { range: range.start + head..range.end - tail, text: new[head..new.len() - tail].into() }
}

fn moved(site: &Site, edit: &Edit) -> Option<Site> {
    let own = match site {
        Site::EmptyBy(end) => end - "by".len()..*end,
        _ => site.range(),
    };
    if edit.range.start < own.end && own.start < edit.range.end {
        return None;
    }
    let start = edit.shift(own.start);
    let range = start..start + own.len();
    Some(match site {
        Site::Sorry(_) => Site::Sorry(range),
        Site::Tactic(_) => Site::Tactic(range),
        Site::EmptyBy(_) => Site::EmptyBy(range.end),
    })
}

impl Document {
    pub fn new(uri: Uri, text: String, version: i32) -> Self {
        Self {
            path: path_of(&uri),
            uri,
            now: watch::Sender::new(Snapshot { text: text.into(), version }),
            marks: Mutex::default(),
            completions: Mutex::default(),
            fit: Mutex::default(),
            counterexamples: Mutex::default(),
        }
    }

    pub fn snapshot(&self) -> Snapshot {
        self.now.borrow().clone()
    }

    pub fn source(&self, snapshot: &Snapshot) -> Source {
        Source::new(&self.path, &snapshot.text)
    }

    /// Marks the sites that `find` gives for the present text.
    pub fn mark(&self, find: impl FnOnce(&Snapshot) -> Vec<Site>) -> Vec<Mark> {
        let now = self.now.borrow();
        let mark = |site| Mark(Arc::new(Mutex::new(Some(site))));
        let marks: Vec<_> = find(&now).into_iter().map(mark).collect();
        self.marks.lock().unwrap().extend(marks.iter().map(|mark| Arc::downgrade(&mark.0)));
        marks
    }

    /// The present text, and where the marks stand in it.
    pub fn sites<'a>(
        &self,
        marks: impl IntoIterator<Item = &'a Mark>,
    ) -> (Snapshot, Vec<Option<Site>>) {
        let now = self.now.borrow();
        (now.clone(), marks.into_iter().map(Mark::site).collect())
    }

    /// The present text and the mark's site in it, unless that is no site any more.
    pub fn locate(&self, mark: &Mark) -> Option<(Snapshot, Site)> {
        let (snapshot, mut sites) = self.sites([mark]);
        let site = sites.pop()??;
        let found = Site::at(&snapshot.text, site.range().start)?;
        (found == site).then_some((snapshot, site))
    }

    /// Ends when the mark's site is gone.
    pub async fn lost(&self, mark: &Mark) {
        let mut changes = self.now.subscribe();
        while self.locate(mark).is_some() && changes.changed().await.is_ok() {}
    }

    /// Ends when the text is no longer that of `snapshot`.
    pub async fn changed_since(&self, snapshot: &Snapshot) {
        self.now.subscribe().wait_for(|now| !Arc::ptr_eq(&now.text, &snapshot.text)).await.ok();
    }

    /// Gives the last of the edits.
    pub fn change(&self, changes: Vec<Change>, version: i32) -> Option<Edit> {
        let mut last = None;
        self.now.send_modify(|now| {
            let mut marks = self.marks.lock().unwrap();
            marks.retain(|mark| mark.strong_count() > 0);
            for change in changes {
                let (range, new) = match change {
                    Change::TextDocumentContentChangePartial(part) => {
                        let (start, end) =
                            (now.offset(part.range.start), now.offset(part.range.end));
                        (start.min(end)..start.max(end), part.text)
                    }
                    Change::TextDocumentContentChangeWholeDocument(whole) => {
                        (0..now.text.len(), whole.text)
                    }
                };
                let edit = narrowed(&now.text, range, &new);
                now.text = edit.apply(&now.text).into();
                for mark in marks.iter().filter_map(Weak::upgrade) {
                    let mut site = mark.lock().unwrap();
                    *site = site.as_ref().and_then(|site| moved(site, &edit));
                }
                last = Some(edit);
            }
            now.version = version;
        });
        last
    }

    /// Loses every mark, and so ends the work on them.
    pub fn close(&self) {
        self.now.send_modify(|now| {
            now.text = "".into();
            let marks = self.marks.lock().unwrap();
            marks.iter().filter_map(Weak::upgrade).for_each(|mark| *mark.lock().unwrap() = None);
        });
    }
}

#[cfg(test)]
mod tests {
    use tower_lsp_server::gen_lsp_types::TextDocumentContentChangeWholeDocument as Whole;

    use super::*;

    #[test]
    fn a_mark_follows_its_site_until_the_site_is_gone() {
        for (before, after, expected) in [
            ("by\n  sorry", "-- é\nby\n  sorry", Some(Site::Sorry(11..16))),
            ("by\n  sorry", "by\n  sorry\n", Some(Site::Sorry(5..10))),
            ("by\n  sorry", "by\n  sorry'", None),
            ("by\n  sorry", "by\n  -- sorry", None),
            ("by\n  sorry", "by\n  simp", None),
            ("def a := by", "def ab := by", Some(Site::EmptyBy(12))),
            ("def a := by", "def a := by simp", None),
        ] {
            let document = Document::new("file:///A.lean".into(), before.into(), 0);
            let marks = document.mark(|now| Vec::from_iter(Site::at(&now.text, now.text.len())));
            let whole =
                Change::TextDocumentContentChangeWholeDocument(Whole { text: after.into() });
            document.change(vec![whole], 1);
            assert_eq!(document.locate(&marks[0]).map(|(_, site)| site), expected, "{after}");
        }
    }
}
