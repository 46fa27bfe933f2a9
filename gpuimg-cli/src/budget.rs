//! Bounds the memory of jobs that run at once, whose needs are known only as they go.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// The jobs together stay within the limit, but for the oldest, which never waits.
pub struct Budget {
    limit: usize,
    /// Each job's bytes, oldest first.
    jobs: Mutex<BTreeMap<u64, usize>>,
    freed: Condvar,
}

/// One job's part, until it is dropped.
pub struct Share<'a> {
    budget: &'a Budget,
    job: u64,
}

impl Budget {
    pub const fn new(limit: usize) -> Self {
        Self { limit, jobs: Mutex::new(BTreeMap::new()), freed: Condvar::new() }
    }

    pub fn join(&self) -> Share<'_> {
        let mut jobs = self.jobs();
        let job = jobs.last_key_value().map_or(0, |(youngest, _)| youngest + 1);
        jobs.insert(job, 0);
        Share { budget: self, job }
    }

    fn jobs(&self) -> MutexGuard<'_, BTreeMap<u64, usize>> {
        self.jobs.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Share<'_> {
    /// Waits until the share can be at least `bytes`.
    pub fn grow_to(&self, bytes: usize) {
        let Self { budget, job } = *self;
        let must_wait = |jobs: &mut BTreeMap<u64, usize>| {
            let others = jobs.iter().filter(|&(&other, _)| other != job);
            let total = others.fold(bytes, |total, (_, &held)| total.saturating_add(held));
            total > budget.limit && bytes > jobs[&job] && jobs.keys().next() != Some(&job)
        };
        let mut jobs =
            budget.freed.wait_while(budget.jobs(), must_wait).unwrap_or_else(PoisonError::into_inner);
        jobs.entry(job).and_modify(|held| *held = bytes.max(*held));
    }
}

impl Drop for Share<'_> {
    fn drop(&mut self) {
        self.budget.jobs().remove(&self.job);
        self.budget.freed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicUsize;
    use std::sync::atomic::Ordering::SeqCst;
    use std::thread;

    use super::*;

    #[test]
    fn growing_jobs_all_end_and_stay_within_the_limit_and_one_job() {
        let (budget, held, most) = (&Budget::new(100), &AtomicUsize::new(0), &AtomicUsize::new(0));
        let work = move |mut rng: fastrand::Rng| {
            for _ in 0..200 {
                let (share, steps) = (budget.join(), [rng.usize(..=40), rng.usize(..=80)]);
                for (step, size) in [(steps[0], steps[0]), (steps[1], steps[0] + steps[1])] {
                    share.grow_to(size);
                    most.fetch_max(held.fetch_add(step, SeqCst) + step, SeqCst);
                    thread::yield_now();
                }
                held.fetch_sub(steps[0] + steps[1], SeqCst);
            }
        };
        thread::scope(|scope| {
            (0..8).for_each(|seed| drop(scope.spawn(move || work(fastrand::Rng::with_seed(seed)))))
        });
        assert!((101..=100 + 120).contains(&most.load(SeqCst)), "{most:?}");
    }
}
