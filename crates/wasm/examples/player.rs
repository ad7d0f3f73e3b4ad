//! Plays a ROM. It is apart from the core, so that a page that only plays can hold it.

ublc_wasm::module!(|request| {
    thread_local! {
        static PLAYER: std::cell::RefCell<ublc_player::Player> = Default::default();
    }
    PLAYER.with_borrow_mut(|player| player.answer(request))
});
