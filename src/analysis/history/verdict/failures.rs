//! What needs no statistics: parts that a run lacks, mishaps and budgets.

use super::{Budget, Claim, Remark, Share};
use crate::analysis::history::shape::Shape;
use crate::analysis::history::{Ending, FEWEST_NIGHTS, Mishap, Night, Part, PartKind};
use itertools::Itertools;

/// A mishap is a habit of the job, and no news, if this share of the nights had it: a grave one, and any other.
const HABIT: (f64, f64) = (0.5, 0.1);

pub fn lacks(run: &Night, shape: &Shape) -> Vec<Remark> {
    let has = |part: &Part| run.measures.contains_key(part);
    let mut remarks = Vec::new();
    let mut told: Vec<&Part> = Vec::new();
    for kind in [PartKind::Component, PartKind::Step, PartKind::Phase] {
        let common = shape.common(kind);
        let reached = common.iter().rposition(|(part, _)| has(part));
        let rest = &common[reached.map_or(0, |reached| reached + 1)..];
        let tells_course = shape.course().first().is_some_and(|(part, _)| part.kind == kind);
        let has_steps = kind == PartKind::Step && run.parts(kind).next().is_some();
        if (tells_course || has_steps) && rest.iter().any(|(_, habit)| shape.is_expected(habit.nights)) {
            let lacks = rest.iter().map(|(part, _)| (*part).clone()).collect();
            let reached = reached.map(|reached| common[reached].0.clone());
            // The steps and the components tell of the same stop.
            if told.is_empty() {
                remarks.push(Remark::failure(Claim::StoppedEarly {
                    reached,
                    lacks,
                    lacks_most: rest.len() * 2 >= common.len(),
                }));
            }
            told.extend(rest.iter().map(|(part, _)| *part));
        }
        for (part, habit) in common.into_iter().filter(|(part, _)| !told.contains(part)) {
            match run.measures.get(part) {
                // An installer skips steps, and which phases a log shows depends on its verbosity.
                None => remarks.push(Remark {
                    claim: Claim::Missing { part: part.clone(), had: Share(habit.nights, shape.nights) },
                    fails: kind == PartKind::Component && shape.is_expected(habit.nights),
                }),
                Some(measure) if measure.ending == Ending::Open && shape.is_expected(habit.ended) => {
                    remarks.push(Remark::failure(Claim::Unfinished { part: part.clone(), figure: measure.figure() }));
                }
                Some(_) => {}
            }
        }
    }
    remarks
}

pub fn mishaps(run: &Night, nights: &[&Night]) -> Vec<Remark> {
    let remark = |mishap: &Mishap| {
        let able = nights.iter().filter(|night| night.can_show(mishap.kind)).collect_vec();
        let alike =
            able.iter().filter(|night| night.mishaps.iter().any(|it| it.identity() == mishap.identity())).count();
        let habit = if mishap.is_grave { HABIT.0 } else { HABIT.1 };
        let fails = match able.len() {
            ..FEWEST_NIGHTS => mishap.is_grave,
            nights => alike < 2 || (alike as f64) < habit * nights as f64,
        };
        Remark { claim: Claim::Mishap { mishap: mishap.clone(), had: Share(alike, able.len()) }, fails }
    };
    run.mishaps.iter().map(remark).collect()
}

pub fn over_budget(run: &Night, budget: &Budget) -> Vec<Remark> {
    let is_named = |part: &Part| {
        let own_name = part.name.rsplit(Night::STEP_SEPARATOR).next().unwrap_or_default();
        [part.name.as_str(), own_name].iter().any(|name| name.eq_ignore_ascii_case(&budget.name))
    };
    let unchecked = |has_part| Claim::BudgetUnchecked { budget: budget.clone(), has_part };
    let named = run.measures.iter().filter(|(part, _)| is_named(part)).collect_vec();
    if named.is_empty() {
        return vec![Remark::failure(unchecked(false))];
    }
    let remarks = named.into_iter().filter_map(|(part, measure)| {
        if measure.length > budget.limit {
            Some(Remark::failure(Claim::OverBudget {
                part: part.clone(),
                figure: measure.figure(),
                budget: budget.clone(),
            }))
        } else {
            matches!(measure.ending, Ending::Open | Ending::Observed).then(|| Remark::notice(unchecked(true)))
        }
    });
    remarks.collect()
}
