//! An open file: its text as the editor has it, and sites that follow its edits.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, Weak};

use tiller_prover::{Edit, Site, Source};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tower_lsp_server::gen_lsp_types::{Position, TextDocumentContentChangeEvent as Change, Uri};

use super::position;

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
pub struct Mark {
    tracked: Arc<Tracked>,
    /// It was found without Lean too, so it can be seen to be a site still.
    is_lexical: bool,
}

impl PartialEq for Mark {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.tracked, &other.tracked)
    }
}

impl Mark {
    pub fn site(&self) -> Option<Site> {
        self.tracked.lock().unwrap().clone()
    }
}

/// The edits since a snapshot.
pub type Trail = Mutex<Vec<Edit>>;

pub struct Document {
    pub uri: Uri,
    pub path: PathBuf,
    now: watch::Sender<Snapshot>,
    marks: Mutex<Vec<Weak<Tracked>>>,
    trails: Mutex<Vec<Weak<Trail>>>,
    pub closed: CancellationToken,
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
        Site::EmptyBy(end) => end - 1..*end,
        _ => site.range(),
    };
    (own.end <= edit.range.start || edit.range.end <= own.start).then(|| site.shifted(edit))
}

impl Document {
    pub fn new(uri: Uri, text: String, version: i32) -> Self {
        Self {
            path: path_of(&uri),
            uri,
            now: watch::Sender::new(Snapshot { text: text.into(), version }),
            marks: Mutex::default(),
            trails: Mutex::default(),
            closed: CancellationToken::new(),
        }
    }

    pub fn snapshot(&self) -> Snapshot {
        self.now.borrow().clone()
    }

    pub fn is_at(&self, snapshot: &Snapshot) -> bool {
        Arc::ptr_eq(&self.now.borrow().text, &snapshot.text)
    }

    pub fn source(&self, snapshot: &Snapshot) -> Source {
        Source::new(&self.path, &snapshot.text)
    }

    fn track(&self, site: Option<Site>, is_lexical: bool) -> Mark {
        let tracked = Arc::new(Mutex::new(site));
        self.marks.lock().unwrap().push(Arc::downgrade(&tracked));
        Mark { tracked, is_lexical }
    }

    /// Marks the sites that `find` gives for the present text.
    pub fn mark(&self, find: impl FnOnce(&Snapshot) -> Vec<Site>) -> Vec<Mark> {
        let now = self.now.borrow();
        find(&now).into_iter().map(|site| self.track(Some(site), true)).collect()
    }

    /// The present text, and the edits from now on.
    pub fn follow(&self) -> (Snapshot, Arc<Trail>) {
        let (now, trail) = (self.now.borrow(), Arc::default());
        self.trails.lock().unwrap().push(Arc::downgrade(&trail));
        (now.clone(), trail)
    }

    /// Marks sites that Lean has found in a text that [`Self::follow`] gave.
    pub fn mark_since(&self, then: &Snapshot, trail: &Trail, sites: Vec<Site>) -> Vec<Mark> {
        let lexical: Vec<_> = Site::sorries(&then.text).collect();
        let (_now, edits) = (self.now.borrow(), trail.lock().unwrap());
        let mark = |site: Site| {
            let is_lexical = lexical.contains(&site);
            self.track(edits.iter().try_fold(site, |site, edit| moved(&site, edit)), is_lexical)
        };
        sites.into_iter().map(mark).collect()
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
        let is_site = !mark.is_lexical
            || Site::at(&snapshot.text, site.range().start).as_ref() == Some(&site);
        is_site.then_some((snapshot, site))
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
            let mut trails = self.trails.lock().unwrap();
            trails.retain(|trail| trail.strong_count() > 0);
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
                trails
                    .iter()
                    .filter_map(Weak::upgrade)
                    .for_each(|trail| trail.lock().unwrap().push(edit.clone()));
                last = Some(edit);
            }
            now.version = version;
        });
        last
    }

    /// Loses every mark, and ends the work on the file.
    pub fn close(&self) {
        self.closed.cancel();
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
