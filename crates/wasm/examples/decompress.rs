//! Undoes `compress.rs` in the browser. For damaged bytes it replies with nothing, which is no module.

ublc_wasm::module!(|compressed| {
    use std::io::Read;

    let mut bytes = Vec::new();
    lzma_rust2::LzmaReader::new_mem_limit(compressed, u32::MAX, None)
        .and_then(|mut reader| reader.read_to_end(&mut bytes))
        .map_or(Vec::new(), |_| bytes)
});
