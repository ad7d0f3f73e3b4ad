//! Answers the explorer's questions, as the server of `ublc explore` does.

ublc_wasm::module!(|question| {
    use std::sync::Arc;

    use ublc::{Answerer, NoFiles};

    const NO_FILES: NoFiles = NoFiles("the page has no such file; add it under Files");
    thread_local! {
        static ANSWERER: Answerer = Answerer::new(Arc::new(NO_FILES));
    }
    let answer = ANSWERER.with(|answerer| answerer.answer_request(question));
    answer.unwrap_or_else(|refusal| refusal.as_answer()).get().into()
});
