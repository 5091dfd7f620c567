//! What is told of one goal, to a person or as JSON.

use std::fmt::{self, Display, Formatter};

use serde::Serialize;
use tiller_prover::{Origin, Outcome, Report};

#[derive(Serialize)]
pub struct Line<'a> {
    name: &'a str,
    line: usize,
    status: &'static str,
    proof: Option<&'a str>,
    seconds: f64,
    file: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
    /// Of a certificate.
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<Origin>,
    /// The module that the file must now import.
    #[serde(skip_serializing_if = "Option::is_none")]
    import: Option<&'static str>,
    /// A text with or on `sorry`, which is never written.
    #[serde(skip_serializing_if = "Option::is_none")]
    partial: Option<&'a str>,
}

impl<'a> Line<'a> {
    pub fn new(file: &'a str, line: usize, report: &'a Report) -> Self {
        let (status, proof, message, partial) = match &report.outcome {
            Ok(Outcome::Proved(proof, _)) => ("proved", Some(proof.text()), None, None),
            Ok(Outcome::Counterexample(point)) => {
                ("counterexample", None, Some(point.clone()), None)
            }
            Ok(Outcome::Unknown { reason, draft }) => {
                ("unknown", None, Some(reason.clone()), draft.as_ref().map(|draft| draft.text()))
            }
            Err(error) => ("error", None, Some(error.to_string()), None),
        };
        let (source, import) = match &report.outcome {
            Ok(Outcome::Proved(proof, origin)) => {
                (*origin, proof.adds_import().then_some("Tiller"))
            }
            _ => (None, None),
        };
        let seconds = report.time.as_micros() as f64 / 1e6;
        Self {
            name: &report.name,
            line,
            status,
            proof,
            seconds,
            file,
            message,
            source,
            import,
            partial,
        }
    }
}

impl Display for Line<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}:{}: {}: ", self.file, self.line, self.name)?;
        if let Some(message) = &self.message {
            return f.write_str(message);
        }
        let by = if self.source == Some(Origin::Model) { " by the model" } else { "" };
        write!(f, "proved{by} in {:.2} s", self.seconds)?;
        self.import.map_or(Ok(()), |module| write!(f, ", with `import {module}` added"))
    }
}
