//! What the page is saying or asking.

use crate::store::pack::ViewAndRules;
use crate::workspace::Question;
use leptos::prelude::*;

const BRIEF_MS: i32 = 6000;

#[derive(Clone, Debug, PartialEq)]
pub enum Dialog {
    Share,
    Export,
    Rules,
    Notes,
    Keys,
    /// Whether to fetch a log from another origin.
    Fetch {
        url: String,
        setting: Option<Box<ViewAndRules>>,
    },
    Relation(Question),
}

#[derive(Clone, Copy, Default)]
pub struct Messages {
    pub refusal: RwSignal<Option<String>>,
    pub notice: RwSignal<Option<String>>,
    pub dialog: RwSignal<Option<Dialog>>,
}

impl Messages {
    pub fn tell_briefly(self, text: String) {
        self.notice.set(Some(text.clone()));
        leptos::task::spawn_local(async move {
            crate::ui::browser::pause(BRIEF_MS).await;
            self.notice.update(|notice| _ = notice.take_if(|notice| *notice == text));
        });
    }
}
