//! Replaces what identifies a site with numbered stand-ins, and removes what looks like a secret.
//!
//! A first pass over all records learns names from where they stand (`/nodes/<name>`). The second then replaces them
//! wherever they appear. Names that the charts are made of are never touched, so masking changes no bar or dot.

mod contexts;
mod scanner;
mod shapes;

use crate::model::{Fact, Log, Summary, client_of};
use crate::parse::{self, Block, Observer, Work};
use crate::read::{self, Entry, Syntax};
use crate::refusal::Refusal;
use crate::store::pack::{self, Sourced, ViewAndRules};
use foldhash::{HashMap, HashSet};

const REMOVED: &str = "REMOVED";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum Secret {
    #[strum(serialize = "ip")]
    Address,
    Node,
    Host,
    User,
    Id,
    Token,
}

#[derive(Default)]
pub struct Masker {
    /// API groups, namespaces, Services, webhooks, resources and clients.
    kept: HashSet<String>,
    stand_ins: HashMap<String, (Secret, usize)>,
    counts: [usize; 6],
    /// Learned names that could be plain words are left alone in running text.
    spares_words: bool,
}

impl Masker {
    pub fn learn(runs: &[Sourced]) -> Result<Masker, Refusal> {
        let mut masker = Masker::default();
        runs.iter().for_each(|(run, _)| masker.keep_chart_names(&run.log));
        for (run, sources) in runs {
            let log = &run.log;
            for server in log
                .servers
                .iter()
                .filter(|server| !server.starts_with("apiserver") && server.parse::<std::net::IpAddr>().is_err())
            {
                masker.stand_in(Secret::Node, server);
            }
            // A file is often named after its pod, and so after its node; but as often `kube-apiserver-failed.log`.
            let node = log.title.split_once("kube-apiserver-").and_then(|(_, rest)| rest.split(['_', ' ']).next());
            if let Some(node) = node
                .map(|node| node.split(".log").next().unwrap_or(node).trim_end_matches(".txt"))
                .filter(|node| node.len() > 2 && (!shapes::is_word(node) || log.title.contains("_kube-system_")))
            {
                masker.stand_in(Secret::Node, node);
            }
            let mut records = log.order.clone();
            records.sort();
            read::source::visit_records(log, *sources, &records, &mut |id, bytes| {
                _ = masker.rewritten(&pack::stored_text(log, id, bytes))
            })
            .map_err(|error| pack::unreadable(log, &error))?;
        }
        Ok(masker)
    }

    fn keep_chart_names(&mut self, log: &Log) {
        let of_events = log.observations.iter().filter_map(|event| match event.fact {
            Fact::Group(name) | Fact::Service(name) | Fact::FirstUse(name) | Fact::Version(name) => Some(name),
            Fact::CacheWait(name) | Fact::CacheSynced(name) | Fact::WebhookFailure { webhook: name, .. } => Some(name),
            _ => None,
        });
        let of_requests = log.requests.iter().flat_map(|request| [request.resource, request.webhook]);
        let names: HashSet<_> = of_events.chain(of_requests).collect();
        let tokens = names.into_iter().flat_map(|name| log.names[name].split(|char| !shapes::is_token_char(char)));
        let agents: HashSet<_> = log.requests.iter().map(|request| request.agent).collect();
        let clients = agents.into_iter().map(|agent| client_of(&log.names[agent]));
        self.kept.extend(tokens.chain(clients.filter(|client| shapes::of(client).is_none())).map(str::to_owned));
    }

    fn stand_in(&mut self, secret: Secret, value: &str) -> String {
        if secret == Secret::Token {
            return REMOVED.into();
        }
        let (secret, number) = self.stand_ins.get(value).copied().unwrap_or_else(|| {
            self.counts[secret as usize] += 1;
            self.stand_ins.insert(value.into(), (secret, self.counts[secret as usize]));
            (secret, self.counts[secret as usize])
        });
        label(secret, number)
    }

    /// The text of one record, which still means the same. A node or user can be named like a word of the message.
    pub fn record(&mut self, text: &str) -> String {
        let masked = self.rewritten(text);
        if masked == text || gist(&masked) == gist(text) {
            return masked;
        }
        self.spares_words = true;
        let masked = self.rewritten(text);
        self.spares_words = false;
        masked
    }

    /// The klog header is left alone.
    fn rewritten(&mut self, text: &str) -> String {
        match Entry::parse(text) {
            Some(entry) if entry.syntax == Syntax::Klog => {
                let (header, message) = text.split_at(text.find(']').unwrap_or(0));
                header.to_owned() + &self.text(message)
            }
            _ => self.text(text),
        }
    }

    /// A regular expression, whose escaped dots would hide an address or a host name.
    fn pattern(&mut self, pattern: &str) -> String {
        let unescaped = pattern.replace("\\.", ".").replace("\\-", "-");
        Some(self.text(&unescaped)).filter(|masked| *masked != unescaped).unwrap_or_else(|| pattern.into())
    }

    pub fn setting(&mut self, setting: &ViewAndRules) -> ViewAndRules {
        let mut masked = setting.clone();
        let filter = &mut masked.view.filter;
        filter.text = self.pattern(&filter.text);
        filter.facets.iter_mut().for_each(|(_, value)| *value = self.text(value));
        masked.view.align = masked.view.align.map(|label| self.text(&label));
        masked
            .rules
            .iter_mut()
            .for_each(|rule| (rule.pattern, rule.name) = (self.pattern(&rule.pattern), self.text(&rule.name)));
        masked
    }

    /// A file's extension would hide the end of a host name.
    pub fn title(&mut self, title: &str) -> String {
        let (stem, extension) = title.split_at(title.rfind(".log").unwrap_or(title.len()));
        self.text(stem) + &self.text(extension)
    }

    /// A run's title, the names of its servers, and its summary.
    pub fn labels(&mut self, log: &Log) -> (String, Vec<String>, Summary) {
        let mut summary = log.summary.clone();
        summary.notes.iter_mut().for_each(|note| note.text = self.text(&note.text));
        let server = |name: &String| {
            if self.stand_ins.contains_key(name) { self.stand_in(Secret::Node, name) } else { self.text(name) }
        };
        let servers = log.servers.iter().map(server).collect();
        (self.title(&log.title), servers, summary)
    }

    /// The same log with every name in it masked, for exports.
    pub fn log(&mut self, log: &Log) -> Log {
        let (title, servers, summary) = self.labels(log);
        Log { title, servers, summary, names: log.names.map(|name| self.text(name)), ..log.clone() }
    }

    /// The first few values of each kind, with their stand-ins.
    pub fn replaced(&self) -> Vec<(String, String)> {
        let most = |secret| if secret == Secret::Id { 3 } else { 100 };
        let mut pairs: Vec<_> =
            self.stand_ins.iter().filter(|(_, (secret, number))| *number <= most(*secret)).collect();
        pairs.sort_by_key(|(_, stand_in)| **stand_in);
        pairs.into_iter().map(|(value, (secret, number))| (value.clone(), label(*secret, *number))).collect()
    }
}

/// What the charts take from a record. Names count only by their place, since each record is read afresh.
fn gist(text: &str) -> impl PartialEq {
    let mut observer = Observer::default();
    parse::observe(&Entry::of_kept(text), &mut observer);
    let timed = match observer.work {
        Some(Work::Request(timed) | Work::Block(Block { timed, .. })) => Some(timed),
        _ => None,
    };
    (observer.sightings, timed.map(|timed| (timed.call, timed.lead, timed.audit_id != 0)))
}

fn label(secret: Secret, number: usize) -> String {
    format!("{secret}-{number}")
}
