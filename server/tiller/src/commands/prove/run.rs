//! Goes through the files. One that is written makes those that import it out of date, so each
//! comes before the files that it imports.

use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use indicatif::ProgressBar;
use tiller_lean::{ImportGraph, Project};
use tiller_prover::{Filling, Outcome, Progress, Prover, Report, Source, Task};

use super::line::Line;
use crate::{save, terminal};

/// A file at work, and its text on the disk.
struct File {
    path: PathBuf,
    filling: Filling,
    saved: String,
    /// Goals whose proofs cite a `sorry` that a later file of the run may lose.
    waiting: Vec<(usize, Report)>,
}

pub struct Run {
    prover: Prover,
    task: Task,
    write: bool,
    json: bool,
    bar: ProgressBar,
    written: HashSet<PathBuf>,
    pub tried: usize,
    pub left: usize,
}

fn read(path: &Path) -> anyhow::Result<String> {
    let unreadable =
        || format!("cannot read {}: give the path of a Lean file in UTF-8", path.display());
    std::fs::read_to_string(path).with_context(unreadable)
}

fn cites_unproved(report: &Report) -> bool {
    matches!(&report.outcome, Ok(Outcome::Unknown { draft: Some(draft), .. }) if !draft.is_partial())
}

impl Run {
    pub fn new(prover: Prover, task: Task, write: bool, json: bool) -> Self {
        Self {
            prover,
            task,
            write,
            json,
            bar: terminal::bar(0),
            written: HashSet::new(),
            tried: 0,
            left: 0,
        }
    }

    fn print(&self, text: &str) -> std::io::Result<()> {
        self.bar.suspend(|| std::io::stdout().write_all(text.as_bytes()))
    }

    fn complain(&mut self, error: &anyhow::Error) {
        self.bar.suspend(|| eprintln!("tiller: {error:#}"));
        self.left += 1;
    }

    fn tell(&mut self, path: &Path, line: usize, report: &Report) -> anyhow::Result<()> {
        self.tried +=
            usize::from(report.outcome.as_ref().err().is_none_or(|error| error.is_refusal()));
        self.left += usize::from(!matches!(report.outcome, Ok(Outcome::Proved(..))));
        self.bar.inc(1);
        let shown = path.display().to_string();
        let answer = Line::new(&shown, line, report);
        if self.json {
            self.print(&(serde_json::to_string(&answer)? + "\n"))?;
        } else {
            self.bar.suspend(|| eprintln!("{answer}"));
        }
        Ok(())
    }

    async fn fill(&mut self, file: &mut File, may_wait: bool) -> anyhow::Result<()> {
        let (bar, shown) = (self.bar.clone(), file.path.display().to_string());
        let progress = |progress| match progress {
            Progress::ModelFailed(_) => bar.suspend(|| eprintln!("tiller: {progress}")),
            _ => bar.set_message(format!("{shown}: {progress}")),
        };
        let waits = |report: &Report| may_wait && cites_unproved(report);
        while let Some((line, report)) =
            file.filling.next(&self.prover, &self.task, &progress, waits).await
        {
            if let Err(error) = &report.outcome
                && error.concerns_file()
            {
                bail!("{shown}: {error}");
            }
            // Each proof is saved as it comes, so that an interrupted run keeps what it found.
            if self.write && file.filling.text() != file.saved {
                save::replace(&file.path, &file.saved, file.filling.text())
                    .with_context(|| format!("cannot write {shown}"))?;
                file.filling.text().clone_into(&mut file.saved);
                self.written.insert(file.path.clone());
            }
            if waits(&report) {
                file.waiting.push((line, report));
            } else {
                self.tell(&file.path, line, &report)?;
            }
        }
        Ok(())
    }

    async fn prove_file(
        &mut self,
        path: &Path,
        next: Option<&Path>,
        may_wait: bool,
    ) -> anyhow::Result<File> {
        let (text, shown) = (read(path)?, path.display().to_string());
        self.bar.set_message(format!("{shown}: {}", Progress::Elaborating));
        let sites = self
            .prover
            .sites(&Source::new(path, &text), &self.task)
            .await
            .context(shown.clone())?;
        if let Some((next, Ok(text))) =
            next.filter(|_| !sites.is_empty()).map(|next| (next, read(next)))
        {
            self.prover.prepare(&Source::new(next, &text));
        }
        self.bar.inc_length(sites.len() as u64);
        let filling = Filling::new(path, &text, sites);
        let mut file = File { path: path.to_owned(), filling, saved: text, waiting: Vec::new() };
        self.fill(&mut file, may_wait).await?;
        if !self.write && !self.json {
            self.print(&terminal::diff(&shown, &file.saved, file.filling.text()))?;
        }
        Ok(file)
    }

    /// Tries the waiting goals again, if a file above them has been written and builds.
    async fn come_back(&mut self, mut file: File, graph: &ImportGraph) -> anyhow::Result<()> {
        let source = Source::new(&file.path, &file.saved);
        let is_behind =
            self.written.iter().any(|path| graph.importers(path, |_| true).contains(&&*file.path));
        if let Some(project) = Project::find(source.path()).filter(|_| is_behind) {
            self.bar.set_message(format!("{}: building its imports", file.path.display()));
            if project.build_imports(source.path()).await.is_ok() {
                file.filling.resume();
                return self.fill(&mut file, false).await;
            }
        }
        file.waiting.iter().try_for_each(|(line, report)| self.tell(&file.path, *line, report))
    }

    pub async fn prove_all(&mut self, paths: Vec<PathBuf>) {
        let graph = ImportGraph::of_files(paths);
        let (order, mut unfinished) = (graph.importers_first(), Vec::new());
        let importers = graph.all_importers();
        for (position, path) in order.iter().enumerate() {
            let may_wait = self.write && importers.contains(path);
            match self.prove_file(path, order.get(position + 1).copied(), may_wait).await {
                Ok(file) => unfinished.extend(Some(file).filter(|file| !file.waiting.is_empty())),
                Err(error) => self.complain(&error),
            }
            self.prover.close(path);
        }
        for file in unfinished.into_iter().rev() {
            self.come_back(file, &graph).await.unwrap_or_else(|error| self.complain(&error));
        }
        if self.left + self.tried == 0 {
            self.bar.suspend(|| eprintln!("tiller: there is no `sorry` to prove"));
        }
    }
}
