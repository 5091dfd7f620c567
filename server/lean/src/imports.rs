//! Which of some files import which, read from their headers.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::header::Header;
use crate::source::Source;

/// Where `tiller init` copies the library to.
pub const VENDOR_FOLDER: &str = "vendor/tiller";

/// The Lean files below a folder, by name. Hidden folders, such as `.lake`, hold other people's.
pub fn lean_files(folder: &Path) -> impl Iterator<Item = walkdir::Result<PathBuf>> {
    let is_own = |entry: &DirEntry| {
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        entry.depth() == 0 || !is_hidden && !entry.path().ends_with(VENDOR_FOLDER)
    };
    let is_lean = |file: &PathBuf| file.extension() == Some("lean".as_ref()) && file.is_file();
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_own);
    entries
        .map(|entry| entry.map(DirEntry::into_path))
        .filter(move |file| file.as_ref().map_or(true, is_lean))
}

pub struct ImportGraph {
    files: Vec<(PathBuf, Header)>,
    /// The positions of the files that import a module, by the end of the module's path.
    importing: HashMap<PathBuf, Vec<usize>>,
}

impl ImportGraph {
    /// A file that cannot be read imports nothing.
    pub fn of_files(paths: impl IntoIterator<Item = PathBuf>) -> Self {
        let read = |path: PathBuf| {
            let source = Source::new(&path, &std::fs::read_to_string(&path).unwrap_or_default());
            (path, Header::parse(source.text()))
        };
        let files: Vec<_> = paths.into_iter().map(read).collect();
        let mut importing = HashMap::<_, Vec<_>>::new();
        for (position, (_, header)) in files.iter().enumerate() {
            for module in &header.imports {
                let path = module.replace('.', "/").replace(['«', '»'], "") + ".lean";
                importing.entry(path.into()).or_default().push(position);
            }
        }
        Self { files, importing }
    }

    pub fn of_folder(folder: &Path) -> Self {
        Self::of_files(lean_files(folder).flatten())
    }

    /// A library's sources may be in any folder, so each end of a path may be its module's name.
    fn direct_importers(&self, path: &Path) -> Vec<usize> {
        let path = std::path::absolute(path).unwrap_or_default();
        let ends = path.ancestors().filter_map(|folder| path.strip_prefix(folder).ok());
        ends.filter_map(|end| self.importing.get(end)).flatten().copied().collect()
    }

    /// Adds the unseen importers of the file at `position` that `passes`, and then the file itself.
    fn visit(
        &self,
        position: usize,
        passes: &dyn Fn(&Header) -> bool,
        seen: &mut [bool],
        order: &mut Vec<usize>,
    ) {
        let (path, header) = &self.files[position];
        if !std::mem::replace(&mut seen[position], true) && passes(header) {
            self.direct_importers(path)
                .into_iter()
                .for_each(|next| self.visit(next, passes, seen, order));
            order.push(position);
        }
    }

    fn walk(
        &self,
        from: impl IntoIterator<Item = usize>,
        passes: &dyn Fn(&Header) -> bool,
    ) -> Vec<&Path> {
        let (mut seen, mut order) = (vec![false; self.files.len()], Vec::new());
        from.into_iter().for_each(|position| self.visit(position, passes, &mut seen, &mut order));
        order.into_iter().map(|position| self.files[position].0.as_path()).collect()
    }

    /// The files that import `path`, directly or through one another, of those whose header `passes`.
    pub fn importers(&self, path: &Path, passes: impl Fn(&Header) -> bool) -> Vec<&Path> {
        self.walk(self.direct_importers(path), &passes)
    }

    /// The files that import any of the others.
    pub fn all_importers(&self) -> Vec<&Path> {
        self.walk(self.files.iter().flat_map(|(path, _)| self.direct_importers(path)), &|_| true)
    }

    /// All files, each before those that it imports, and otherwise as they were given.
    pub fn importers_first(&self) -> Vec<&Path> {
        self.walk(0..self.files.len(), &|_| true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_comes_after_all_that_import_it() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(format!("src/P/{name}.lean"));
        std::fs::create_dir_all(folder.path().join("src/P")).unwrap();
        for (name, text) in
            [("A", ""), ("B", "import P.«c d»"), ("c d", "\u{feff}import P.A"), ("E", "")]
        {
            std::fs::write(path(name), text).unwrap();
        }
        let graph = ImportGraph::of_folder(folder.path());
        assert_eq!(graph.importers_first(), ["B", "c d", "A", "E"].map(path));
        assert_eq!(graph.importers(&path("A"), |_| true), ["B", "c d"].map(path));
    }
}
