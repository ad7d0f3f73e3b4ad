//! Compresses the core when the site is built. Many hosts have only gzip, which leaves it half as large
//! again as LZMA does.

ublc_wasm::module!(|bytes| {
    use std::io::Write;

    use lzma_rust2::{LzmaOptions, LzmaWriter};

    // WebAssembly's instructions are not aligned, so a byte's position says nothing about it.
    let options = LzmaOptions { pb: 0, nice_len: 273, ..LzmaOptions::with_preset(6) };
    LzmaWriter::new_use_header(Vec::new(), &options, Some(bytes.len() as u64))
        .and_then(|mut writer| writer.write_all(bytes).and_then(|()| writer.finish()))
        .expect("the options are valid, and a vector takes any bytes")
});
