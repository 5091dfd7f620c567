//! What `tiller steer` prints.

use std::path::Path;

use serde_json::json;
use tiller_lab::steering::{Estimate, Score, Split, Sweep};
use tiller_model::steering::{Choice, Pair, Vector};

use crate::plot;

fn percent(Estimate { mean, low, high }: Estimate) -> String {
    format!("{:5.1}% [{:.1}, {:.1}]", 100.0 * mean, 100.0 * low, 100.0 * high)
}

/// The first row is the one that gains are measured from.
fn table(rows: &[(String, &Score)], goals: usize) -> String {
    let line = |[name, thoughts, accepted, gain]: [&str; 4]| {
        format!("{name:22}{thoughts:23}{accepted:23}{gain}").trim_end().to_owned() + "\n"
    };
    let mut text = format!("Shares of answers on {goals} held-out goals, with 95% intervals:\n");
    text += &line(["", "with a thought", "accepted by Lean", "gain in accepted"]);
    for (index, (name, score)) in rows.iter().enumerate() {
        let gain = if index == 0 { String::new() } else { percent(score.gain(rows[0].1)) };
        text += &line([name, &percent(score.thoughts()), &percent(score.accepted()), &gain]);
    }
    text
}

pub fn sweep(sweep: &Sweep, goals: usize) -> String {
    let mut rows = vec![("none".to_owned(), &sweep.unsteered)];
    for (band, Choice { layers: [first, last], strength }, score) in &sweep.steered {
        rows.push((format!("{band} {first}-{last} x {strength}"), score));
    }
    table(&rows, goals)
}

pub fn comparison(scores: &[Score], choice: Choice, goals: usize, json: bool) -> String {
    let names = ["none", "random", "steered", "LoRA"].map(String::from);
    let rows: Vec<_> = names.into_iter().zip(scores).collect();
    if !json {
        return format!("Both vectors steer {choice}.\n{}", table(&rows, goals));
    }
    let line = |(name, score): (String, &Score)| {
        let record = json!({
            "name": name,
            "goals": goals,
            "thoughts": score.thoughts(),
            "accepted": score.accepted(),
            "gain": score.gain(&scores[0]),
        });
        format!("{record}\n")
    };
    rows.into_iter().map(line).collect()
}

pub fn summary(vector: &Vector) -> String {
    let Vector { model, pairs, passed, choice, best_strength, .. } = vector;
    let basis = if passed == pairs {
        format!("the {pairs} pairs that passed the filter")
    } else {
        format!("all {pairs} pairs, since only {passed} passed the filter")
    };
    let default = if choice.strength == 0.0 {
        format!(
            "It is off, since no setting has been shown to beat no steering.\n\
             To try it anyway, with {}, set `strength` in the [model] table.",
            Choice { strength: *best_strength, ..*choice }
        )
    } else {
        format!("It steers {choice}.")
    };
    format!("The vector for {model} is the mean over {basis}.\n{default}\n")
}

pub fn inspect(vector: &Vector, plot: Option<&Path>) -> anyhow::Result<String> {
    let mut text = summary(vector) + "\nblock  cosine     norm\n";
    let mut points = Vec::new();
    // A control vector has no direction for block 0.
    for (block, (cosine, norm)) in vector.similarity.iter().zip(vector.norms()).enumerate().skip(1)
    {
        text += &format!("{block:5} {cosine:7.4} {norm:8.2}\n");
        points.push((block as f64, f64::from(*cosine)));
    }
    if let Some(path) = plot {
        let title = "The residual stream with and without a thought";
        plot::lines(path, title, "block", "cosine similarity", &[(vector.model.clone(), points)])?;
    }
    Ok(text)
}

pub fn records(pairs: &[Pair], split: Split) -> String {
    let line = |pair| {
        let mut record = json!(pair);
        record["split"] = json!(split);
        format!("{record}\n")
    };
    pairs.iter().map(line).collect()
}
