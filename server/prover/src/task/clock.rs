//! A goal's time. It stands still while work is done that belongs to the file, not to the goal.

use std::time::Duration;

use tokio::sync::watch;
use tokio::time::Instant;

/// The final recheck may run past the timeout by this share of it.
const OVERTIME: f32 = 0.15;

#[derive(Clone, Copy)]
struct Reading {
    elapsed: Duration,
    at: Instant,
    /// How many are holding the clock still.
    holds: usize,
}

impl Reading {
    fn elapsed(&self) -> Duration {
        self.elapsed + if self.holds == 0 { self.at.elapsed() } else { Duration::ZERO }
    }
}

pub struct Clock {
    pub timeout: Duration,
    reading: watch::Sender<Reading>,
}

struct Hold<'a>(&'a Clock);

impl Drop for Hold<'_> {
    fn drop(&mut self) {
        self.0.hold(-1);
    }
}

impl Clock {
    pub fn start(timeout: Duration) -> Self {
        let reading = Reading { elapsed: Duration::ZERO, at: Instant::now(), holds: 0 };
        Self { timeout, reading: watch::Sender::new(reading) }
    }

    pub fn elapsed(&self) -> Duration {
        self.reading.borrow().elapsed()
    }

    pub fn left(&self) -> Duration {
        self.timeout.saturating_sub(self.elapsed())
    }

    fn hold(&self, change: isize) {
        self.reading.send_modify(|reading| {
            let holds = reading.holds.saturating_add_signed(change);
            *reading = Reading { elapsed: reading.elapsed(), at: Instant::now(), holds };
        });
    }

    /// Does `work` off the clock.
    pub async fn aside<T>(&self, work: impl Future<Output = T>) -> T {
        self.hold(1);
        let _hold = Hold(self);
        work.await
    }

    /// Gives nothing if the clock reads `limit` first.
    pub async fn before<T>(&self, limit: Duration, work: impl Future<Output = T>) -> Option<T> {
        let reached = async {
            let mut readings = self.reading.subscribe();
            while let Some(left) = limit.checked_sub(self.elapsed()).filter(|left| !left.is_zero())
            {
                tokio::time::sleep(left).await;
                readings.wait_for(|reading| reading.holds == 0).await.ok();
            }
        };
        tokio::select! {
            biased;
            done = work => Some(done),
            () = reached => None,
        }
    }

    /// For work that proposes.
    pub async fn in_time<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        self.before(self.timeout, work).await
    }

    /// For Lean's recheck.
    pub async fn in_overtime<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        self.before(self.timeout.mul_f32(1.0 + OVERTIME), work).await
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::sleep;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn work_aside_takes_none_of_the_time() {
        let (clock, seconds) = (Clock::start(Duration::from_secs(10)), Duration::from_secs);
        let work = async {
            sleep(seconds(4)).await;
            clock.aside(sleep(seconds(60))).await;
        };
        assert_eq!(clock.in_time(work).await, Some(()));
        assert_eq!(clock.left(), seconds(6));
        assert_eq!(clock.in_time(sleep(seconds(7))).await, None);
    }
}
