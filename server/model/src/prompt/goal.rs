//! Lean's printed goals: shortened to fit a prompt, or restated as a theorem.

/// The hypotheses and the target of the first goal. Indented lines continue an entry.
fn entries(goals: &str) -> (Vec<&str>, &str) {
    let goal = goals.split("\n\n").next().unwrap_or_default();
    let mut starts: Vec<_> = goal.match_indices('\n').map(|(at, _)| at + 1).collect();
    starts.retain(|&start| !goal[start..].starts_with(' '));
    let bounds =
        std::iter::once(0).chain(starts.clone()).zip(starts.into_iter().chain([goal.len()]));
    let mut entries: Vec<_> = bounds.map(|(start, end)| goal[start..end].trim_end()).collect();
    let target = entries.pop().unwrap_or_default();
    (entries, target)
}

/// About `room` bytes of `goals`. Later goals go first, then the longest hypotheses, and only
/// then the middle of the target.
pub fn trim(goals: &str, room: usize) -> String {
    let goals = goals.trim();
    if goals.len() <= room {
        return goals.to_owned();
    }
    let (hypotheses, target) = entries(goals);
    if target.len() > room {
        let (head, tail) = (
            target.floor_char_boundary(room / 2),
            target.ceil_char_boundary(target.len() - room / 2),
        );
        return format!("{} ⋯ {}", &target[..head], &target[tail..]);
    }
    // Among equals the newest stay, as the likeliest to matter next.
    let mut kept: Vec<_> = (0..hypotheses.len()).rev().collect();
    kept.sort_by_key(|&index| hypotheses[index].len());
    let mut size = target.len();
    kept.retain(|&index| {
        size += hypotheses[index].len() + 1;
        size <= room
    });
    kept.sort_unstable();
    kept.iter().map(|&index| hypotheses[index]).chain([target]).collect::<Vec<_>>().join("\n")
}

/// The first goal as `theorem name (h : …) : target`, for models that prove whole theorems.
pub fn theorem(name: &str, goals: &str) -> String {
    let (hypotheses, target) = entries(goals);
    let mut theorem = format!("theorem {name}");
    for (names, statement) in hypotheses.iter().filter_map(|entry| entry.split_once(" :")) {
        let statement = statement.trim();
        theorem += &if names.starts_with("inst✝") {
            format!(" [{statement}]")
        } else {
            format!(" ({names} : {statement})")
        };
    }
    let theorem = format!("{theorem} : {}", target.trim_start_matches('⊢').trim());
    // Inaccessible names, such as `h✝¹`, are not identifiers.
    let mut inaccessible = false;
    let letters = theorem.chars().map(|letter| {
        let digit =
            "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().zip('0'..).find(|(raised, _)| inaccessible && *raised == letter);
        inaccessible = letter == '✝' || digit.is_some();
        digit.map_or(if letter == '✝' { '_' } else { letter }, |(_, digit)| digit)
    });
    letters.collect()
}
