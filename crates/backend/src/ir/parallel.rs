//! Compiles acts in parallel, on the host's cores. No act's result depends on another's, so the
//! output is the same however many there are.

use std::cmp::Reverse;
use std::sync::{LazyLock, Mutex};
use std::thread;

use index_vec::IndexVec;

use super::{Act, ActId};

/// How long some work takes for each IR value.
#[derive(Clone, Copy)]
pub enum Effort {
    /// A few walks over the act.
    Light,
    /// All the loop passes, or code generation.
    Heavy,
}

impl Effort {
    /// The fewest values for which a thread is started. With much less work, a thread finishes before
    /// the host moves it to another core. The numbers are estimates, and affect only compile time.
    fn values_per_thread(self) -> usize {
        match self {
            Effort::Light => 3000,
            Effort::Heavy => 500,
        }
    }
}

static CORES: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));

/// The result of `work` for each act that `is_chosen`, in their order.
pub fn map_acts<T: Send>(
    acts: &mut IndexVec<ActId, Act>,
    is_chosen: &IndexVec<ActId, bool>,
    effort: Effort,
    work: impl Fn(ActId, &mut Act) -> T + Sync,
) -> Vec<T> {
    let chosen = acts.iter_mut_enumerated().filter(|(id, _)| is_chosen[*id]);
    let mut jobs: Vec<(ActId, &mut Act, Option<T>)> =
        chosen.map(|(id, act)| (id, act, None)).collect();
    let values: usize = jobs.iter().map(|job| job.1.values.len()).sum();
    let wanted = jobs.len().min(values / effort.values_per_thread());
    let threads = if wanted > 1 { wanted.min(*CORES) } else { 1 };

    // The largest acts go first, so that no thread starts a large act when the others are
    // finishing.
    let mut queue: Vec<_> = jobs.iter_mut().collect();
    queue.sort_by_key(|job| Reverse(job.1.blocks.len()));
    let queue = Mutex::new(queue.into_iter());
    let worker = || {
        let next = || queue.lock().ok()?.next();
        std::iter::from_fn(next).for_each(|(id, act, result)| *result = Some(work(*id, act)));
    };
    thread::scope(|scope| {
        // If no thread can be started, the current thread does all the work.
        (1..threads).for_each(|_| _ = thread::Builder::new().spawn_scoped(scope, worker));
        worker();
    });
    jobs.into_iter().filter_map(|job| job.2).collect()
}
