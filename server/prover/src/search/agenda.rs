//! The work that waits, the cheapest first, and the work that is under way.

use std::collections::{BTreeMap, HashMap};

/// By cost in thousandths, then by age.
pub type Ticket = (i64, usize);

struct Item<W> {
    work: W,
    /// The part of its cost that was added while it waited.
    surcharge: f32,
}

pub struct Agenda<W> {
    waiting: BTreeMap<Ticket, Item<W>>,
    taken: HashMap<Ticket, Item<W>>,
    count: usize,
}

impl<W: Clone> Agenda<W> {
    pub fn new() -> Self {
        Self { waiting: BTreeMap::new(), taken: HashMap::new(), count: 0 }
    }

    fn insert(&mut self, cost: f32, item: Item<W>) {
        self.count += 1;
        self.waiting.insert(((cost * 1000.0) as i64, self.count), item);
    }

    pub fn push(&mut self, cost: f32, work: W) {
        self.insert(cost, Item { work, surcharge: 0.0 });
    }

    /// The cost of the cheapest work that waits.
    pub fn frontier(&self) -> Option<f32> {
        self.waiting.first_key_value().map(|((cost, _), _)| *cost as f32 / 1000.0)
    }

    /// The cheapest work, with what `surcharge` now adds. Work for which that gives nothing is not
    /// needed for now, and is set aside.
    pub fn take(&mut self, surcharge: impl Fn(&W) -> Option<f32>) -> Option<(Ticket, W)> {
        while let Some((ticket, item)) = self.waiting.pop_first() {
            match surcharge(&item.work) {
                Some(now) if now > item.surcharge + 0.1 => {
                    self.insert(
                        ticket.0 as f32 / 1000.0 + now - item.surcharge,
                        Item { surcharge: now, ..item },
                    );
                }
                now => {
                    let work = now.map(|_| item.work.clone());
                    self.taken.insert(ticket, item);
                    if let Some(work) = work {
                        return Some((ticket, work));
                    }
                }
            }
        }
        None
    }

    pub fn finish(&mut self, ticket: Ticket) {
        self.taken.remove(&ticket);
    }

    /// Has all work wait again that was taken and not finished, or that was set aside.
    pub fn take_back(&mut self) {
        self.waiting.extend(self.taken.drain());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn agenda() -> Agenda<char> {
        let mut agenda = Agenda::new();
        [(2.0, 'c'), (1.0, 'a'), (1.0, 'b')]
            .into_iter()
            .for_each(|(cost, work)| agenda.push(cost, work));
        agenda
    }

    fn rest(agenda: &mut Agenda<char>, surcharge: impl Fn(&char) -> Option<f32>) -> String {
        std::iter::from_fn(|| agenda.take(&surcharge)).map(|(_, work)| work).collect()
    }

    #[test]
    fn work_goes_by_its_present_cost_and_then_by_age() {
        assert_eq!(rest(&mut agenda(), |_| Some(0.0)), "abc");
        assert_eq!(rest(&mut agenda(), |&work| Some(if work == 'a' { 5.0 } else { 0.0 })), "bca");
    }

    #[test]
    fn a_pause_loses_no_work() {
        let mut agenda = agenda();
        let (finished, _) = agenda.take(|_| Some(0.0)).unwrap();
        agenda.finish(finished);
        assert_eq!(rest(&mut agenda, |&work| (work != 'b').then_some(0.0)), "c");
        agenda.take_back();
        assert_eq!(rest(&mut agenda, |_| Some(0.0)), "bc");
    }
}
