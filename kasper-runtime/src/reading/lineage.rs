//! Which logs are one session: a session, its forks and resumes, and all their sub-agents.

use std::{collections::HashMap, hash::Hash};

use kasper_core::{Timestamp, session::Role};

use super::{Digest, Session};

/// Sets each session's origin, and each sub-agent's top agent.
pub(super) fn link(sessions: &mut [Session]) {
    #[derive(PartialEq, Eq, Hash)]
    enum Tie {
        Id(String, String),
        Record(kasper_core::Fingerprint),
    }
    let ties = |digest: &Digest| {
        let ids = [Some(&digest.info.id), digest.info.parent.as_ref(), digest.info.forked_from.as_ref()];
        let ids = ids.into_iter().flatten().map(|id| Tie::Id(digest.info.host.clone(), id.clone()));
        ids.chain(digest.found.anchors.iter().copied().map(Tie::Record)).collect()
    };
    for family in families(sessions, ties) {
        let Some(elder) = family.first().map(|&first| &sessions[first].digest) else { continue };
        // The elder's parent may not have been read, and is the origin all the same.
        let origin = elder.info.parent.clone().unwrap_or_else(|| elder.info.id.clone());
        let top = if elder.info.role == Role::Subagent { elder.info.host.clone() } else { elder.agent().to_owned() };
        let agents: HashMap<_, _> = (family.iter().map(|&member| &sessions[member].digest))
            .filter(|digest| digest.info.role != Role::Subagent)
            .map(|digest| (digest.info.id.clone(), digest.agent().to_owned()))
            .collect();
        for member in family {
            let session = &mut sessions[member];
            let parent = session.digest.info.parent.as_ref().and_then(|parent| agents.get(parent));
            session.parent_agent = (session.digest.info.role == Role::Subagent).then(|| parent.unwrap_or(&top).clone());
            session.origin.clone_from(&origin);
        }
    }
}

/// The indices of `sessions`, grouped so that any two which share a tie are together. Each group's elder is first.
pub(super) fn families<Tie: Eq + Hash>(sessions: &[Session], ties: impl Fn(&Digest) -> Vec<Tie>) -> Vec<Vec<usize>> {
    let ties: Vec<_> = sessions.iter().map(|session| ties(&session.digest)).collect();
    let mut holders: HashMap<&Tie, Vec<usize>> = HashMap::new();
    for (index, own) in ties.iter().enumerate() {
        own.iter().for_each(|tie| holders.entry(tie).or_default().push(index));
    }
    let (mut placed, mut families) = (vec![false; sessions.len()], Vec::new());
    for first in 0..sessions.len() {
        let (mut family, mut waiting) = (Vec::new(), vec![first]);
        while let Some(member) = waiting.pop() {
            if !std::mem::replace(&mut placed[member], true) {
                family.push(member);
                waiting.extend(ties[member].iter().filter_map(|tie| holders.remove(tie)).flatten());
            }
        }
        family.sort_by_key(|&member| seniority(&sessions[member]));
        families.extend((!family.is_empty()).then_some(family));
    }
    families
}

fn seniority(session: &Session) -> (bool, bool, Option<[Timestamp; 2]>, &str) {
    let Digest { info, inheritance, .. } = &session.digest;
    (
        matches!(info.role, Role::Subagent | Role::Housekeeping),
        info.forked_from.is_some(),
        inheritance.seniority,
        &session.key,
    )
}
