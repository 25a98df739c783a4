//! A seeded simulation of whole lives of lessons, each looked at after every session.

use fastrand::Rng;
use kasper_core::engines::{Conclusion, Learner, Rate};
use kasper_learn::RecurrenceLearner;

const LIVES: u32 = 1000;
/// The sessions that lead to a lesson.
const TRIGGERS: u32 = 2;

/// A past of at least `past` sessions that ends just as the fault has shown again, and the worst of `faults` such pasts.
fn past(rng: &mut Rng, rate: f64, past: u32, faults: u32) -> Rate {
    let mut one = || {
        let mut all = Rate::default();
        loop {
            let is_event = rng.f64() < rate;
            all.add(is_event);
            if is_event && all.events >= TRIGGERS && all.chances >= past {
                return Rate { events: all.events - TRIGGERS, chances: all.chances - TRIGGERS };
            }
        }
    };
    (0..faults).map(|_| one()).max_by_key(|rate| rate.events).unwrap()
}

/// The share of lessons that are ever given `conclusion`, in `future` sessions in which the rate is `later`.
fn ever(conclusion: Conclusion, mut past: impl FnMut(&mut Rng) -> Rate, later: f64, future: u32) -> f64 {
    let mut rng = Rng::with_seed(7);
    let mut life = || {
        let (before, mut after) = (past(&mut rng), Rate::default());
        (0..future).any(|_| {
            after.add(rng.f64() < later);
            RecurrenceLearner.effect(before, Rate { events: TRIGGERS, chances: TRIGGERS }, after).conclusion
                == conclusion
        })
    };
    (0..LIVES).filter(|_| life()).count() as f64 / f64::from(LIVES)
}

#[test]
fn a_lesson_that_does_nothing_is_seldom_called_helpful_however_often_one_looks() {
    for rate in [0.05, 0.2, 0.5, 0.8] {
        for (length, faults) in [(0, 1), (10, 1), (50, 1), (200, 1), (50, 5)] {
            let praised = ever(Conclusion::Helps, |rng| past(rng, rate, length, faults), rate, 500);
            println!("rate {rate}, past {length}, worst of {faults}: {praised}");
            assert!(praised <= 0.05, "rate {rate}, past {length}, worst of {faults}: {praised}");
        }
    }
}

#[test]
fn nor_is_it_called_harmful() {
    for (rate, length) in [(0.05, 0), (0.2, 10), (0.5, 50)] {
        assert!(ever(Conclusion::Worse, |rng| past(rng, rate, length, 1), rate, 500) <= 0.05);
    }
}

#[test]
fn a_lesson_that_halves_a_common_fault_is_recognised() {
    for (rate, length, future, least) in [(0.5, 100, 200, 0.9), (0.3, 200, 300, 0.8), (0.8, 30, 100, 0.8)] {
        let recognised = ever(Conclusion::Helps, |rng| past(rng, rate, length, 1), rate / 2.0, future);
        println!("rate {rate}, past {length}, future {future}: {recognised}");
        assert!(recognised >= least, "rate {rate}: {recognised}");
    }
}

#[test]
fn with_no_chance_on_one_side_there_is_no_interval() {
    let effect = RecurrenceLearner.effect(Rate::default(), Rate::default(), Rate { events: 0, chances: 900 });
    assert_eq!((effect.interval, effect.conclusion), (None, Conclusion::TooEarly));
}
