use std::io::{self, ErrorKind};
use std::path::Path;

use ublc_source::{MemoryLoader, Sources};
use ublc_uxn::monitor::{CheckTable, Probe, ProbeAction, ProbeOperand};
use ublc_uxn::varvara::{Computer, Control, DeviceEvent, DeviceFolder, MAX_KEPT_BYTES, buttons};
use ublc_uxn::{Fault, Host, RunOptions, assemble_file};

use crate::Player;
use crate::folder::{MAX_FOLDER_BYTES, MemoryFolder};
use crate::protocol::{add_record, take_record};

const BUSY: u8 = 1;
const WANTS_INPUT: u8 = 16;
const A_FRAME_PASSES: (u8, &[u8]) = (b'P', &735u16.to_be_bytes());

fn assemble(text: &str) -> Vec<u8> {
    let mut sources = Sources::default();
    let file = sources.add("test.tal", text);
    let (assembly, diagnostics) = assemble_file(&mut sources, &MemoryLoader::default(), file);
    assembly.unwrap_or_else(|| panic!("{diagnostics:?}")).rom
}

struct Records(Vec<(u8, Vec<u8>)>);

impl Records {
    fn get(&self, tag: u8) -> Option<&[u8]> {
        self.0.iter().find(|it| it.0 == tag).map(|it| &*it.1)
    }

    fn text(&self, tag: u8) -> &str {
        str::from_utf8(self.get(tag).unwrap_or_default()).unwrap()
    }

    fn status(&self) -> u8 {
        self.get(b'S').unwrap()[0]
    }
}

fn send(player: &mut Player, records: &[(u8, &[u8])]) -> Records {
    let mut request = Vec::new();
    records.iter().for_each(|&(tag, content)| add_record(&mut request, tag, &[content]));
    let reply = player.answer(&request);
    let mut rest = &*reply;
    let records = std::iter::from_fn(|| take_record(&mut rest));
    Records(records.map(|(tag, content)| (tag, content.into())).collect())
}

fn start(text: &str, records: &[(u8, &[u8])]) -> (Player, Records) {
    let mut player = Player::default();
    let reply = send(&mut player, &[&[(b'R', &*assemble(text))], records].concat());
    (player, reply)
}

fn unpack(picture: &[u8]) -> Vec<u32> {
    let width = usize::from(u16::from_be_bytes([picture[0], picture[1]]));
    let palette = picture[4..16].as_chunks().0;
    let colours = picture[16..]
        .chunks(width.div_ceil(4))
        .flat_map(|row| (0..width).map(|x| row[x / 4] >> (x % 4 * 2) & 3));
    let colours = colours.map(|colour| palette[usize::from(colour)]);
    colours.map(|[red, green, blue]| u32::from_be_bytes([0, red, green, blue])).collect()
}

#[test]
fn a_game_looks_and_sounds_as_it_does_on_a_plain_computer() {
    // A sprite crosses a background, as fast as the buttons say. Each note starts the next one.
    const GAME: &str = "|100 #1f5a #08 DEO2 #28c3 #0a DEO2 #3e71 #0c DEO2
        #001d #22 DEO2 #0010 #24 DEO2 #0005 #28 DEO2 #82 #2e DEO
        ;frame #20 DEO2 ;note #30 DEO2 #0100 #3a DEO2 ;frame #3c DEO2 #f8 #3e DEO
        @note #bc #3f DEO BRK
        @frame #0000 #28 DEO2 #c0 #2e DEO
        #00 LDZ #82 DEI #06 SFT ADD DUP #00 STZ #00 SWP #28 DEO2
        ;frame #2c DEO2 #c1 #2f DEO BRK";
    let (mut output, mut error) = (io::sink(), io::sink());
    let host = Host::sealed(&mut output, &mut error);
    let mut computer = Computer::new(&assemble(GAME), &[], host, RunOptions::default());
    assert!(computer.run_until_idle().is_continue());
    let (mut player, _) = start(GAME, &[]);
    for held in [0, buttons::LEFT, buttons::RIGHT].repeat(10) {
        let mut sound = Vec::new();
        computer.send(DeviceEvent::Control(Control::Buttons(held)));
        assert!(computer.run_frame(&mut sound).is_continue());
        let reply = send(&mut player, &[A_FRAME_PASSES, (b'F', &[0, 0, held, 0, 0])]);
        assert_eq!(unpack(reply.get(b'P').unwrap()), computer.picture().pixels);
        let sound: Vec<u8> = sound.as_flattened().iter().flat_map(|it| it.to_be_bytes()).collect();
        assert_eq!(reply.get(b'A').unwrap(), sound);
    }
}

#[test]
fn a_still_and_silent_frame_sends_only_the_status() {
    let (mut player, first) = start("|100 #01 #2e DEO BRK", &[]);
    assert!(first.get(b'P').is_some());
    assert_eq!(send(&mut player, &[A_FRAME_PASSES, (b'F', &[])]).0, [(b'S', vec![0b110])]);
}

#[test]
fn late_frames_are_made_up_for_unless_the_program_is_slow() {
    let outputs = ["01", "08"].map(|rounds| {
        let frame = format!(
            "|100 ;frame #20 DEO2 BRK @frame #2e #18 DEO #{rounds}
            &round #0000 &spin INC2 ORAk ?&spin POP2 #01 SUB DUP ?&round POP BRK"
        );
        send(&mut start(&frame, &[]).0, &[(b'F', &[]), (b'L', &[3])]).text(b'O').to_owned()
    });
    assert_eq!(outputs, ["....", "."]);
}

#[test]
fn an_endless_vector_gives_bounded_replies_and_shows_its_progress() {
    let (mut player, reply) = start("|100 #01 #2e DEO @again #61 #18 DEO !again", &[]);
    assert_eq!((reply.status() & BUSY, reply.get(b'P')), (BUSY, None));
    assert_eq!(reply.text(b'O').len(), MAX_KEPT_BYTES);
    assert!(send(&mut player, &[(b'P', &11_025u16.to_be_bytes())]).get(b'P').is_some());
    assert!(send(&mut player, &[(b'F', &[])]).text(b'!').contains("before the last one had ended"));
}

#[test]
fn the_console_gets_arguments_and_then_input_until_it_ends() {
    let echo = "|100 ;echo #10 DEO2 BRK @echo #12 DEI #18 DEO BRK";
    let (mut player, reply) = start(echo, &[(b'A', b"one"), (b'A', b"two")]);
    assert_eq!((reply.text(b'O'), reply.status()), ("one\ntwo\n", WANTS_INPUT));
    assert_eq!(send(&mut player, &[(b'I', b"a")]).text(b'O'), "a");
    let last = send(&mut player, &[(b'I', b"b"), (b'Z', &[])]);
    assert_eq!((last.text(b'O'), last.get(b'X')), ("b\0", Some(&[0][..])));
    assert!(send(&mut player, &[]).text(b'!').contains("no program is running"));
}

#[test]
fn a_run_ends_with_its_status_or_its_fault_or_its_last_note() {
    assert_eq!(start("|100 #83 #0f DEO BRK", &[]).1.get(b'X'), Some(&[3][..]));
    assert_eq!(start("|100 POP BRK", &[]).1.get(b'X'), Some(&[0][..]));
    let fault = start("|100 POP BRK", &[(b'C', &[])]).1;
    assert_eq!(fault.text(b'!'), "The working stack underflowed at address 0100.");
    let (mut player, _) = start("|100 #0400 #3a DEO2 #ff #3e DEO #bc #3f DEO BRK", &[]);
    let ends = [(); 2].map(|()| send(&mut player, &[A_FRAME_PASSES]).get(b'X').is_some());
    assert_eq!(ends, [false, true]);
}

#[test]
fn the_clock_shows_the_time_of_the_request() {
    let clock = "|100 #c2 DEI #18 DEO #c6 DEI #18 DEO #ca DEI #18 DEO BRK";
    let (_, reply) = start(clock, &[(b'T', &[0x07, 0xea, 7, 14, 12, 30, 59, 1])]);
    assert_eq!(reply.get(b'O').unwrap(), [6, 59, 1]);
}

#[test]
fn a_reply_has_the_files_that_were_written_or_deleted() {
    let moves = r#"|100 ;old #a8 DEO2 #0002 #aa DEO2 #0000 #ac DEO2 #01 #a6 DEO
        ;new #a8 DEO2 #0000 #ae DEO2 BRK @old "a 00 @new "b/c 00"#;
    let (_, reply) = start(moves, &[(b'W', b"a\0hi"), (b'W', b"other\0")]);
    assert_eq!(reply.0[1..3], [(b'D', b"a".into()), (b'W', b"b/c\0hi".into())]);
    assert_eq!(reply.0[3].0, b'X');
}

#[test]
fn the_folder_lists_its_names_and_refuses_paths_that_leave_it() {
    let folder = MemoryFolder::new(&[("a/b/c", b"1"), ("a/d", b""), ("ab", b""), ("/e", b"")]);
    assert_eq!(folder.names(Path::new(".")).unwrap(), ["a", "ab"]);
    assert_eq!(folder.names(Path::new("a/b/../")).unwrap(), ["b", "d"]);
    for path in ["/ab", "../ab", "a/../../ab"] {
        assert_eq!(folder.metadata(path.as_ref()).unwrap_err().kind(), ErrorKind::PermissionDenied);
    }
    assert!(folder.create("a".as_ref(), false).is_err() && folder.delete("a".as_ref()).is_err());
    assert!(folder.create_folders("ab/c".as_ref()).is_err());
    folder.create("a/b/c".as_ref(), true).unwrap().write_all(b"2").unwrap();
    assert_eq!(io::read_to_string(folder.open("a/b/c".as_ref()).unwrap()).unwrap(), "12");
}

#[test]
fn a_full_folder_has_room_again_after_a_deletion() {
    let (folder, half) = (MemoryFolder::new(&[]), vec![0; MAX_FOLDER_BYTES / 2]);
    let write = |name: &str| folder.create(name.as_ref(), false)?.write_all(&half);
    assert_eq!(["a", "a", "b"].map(|name| write(name).is_ok()), [true, true, false]);
    folder.delete("a".as_ref()).unwrap();
    assert!(write("b").is_ok());
    assert_eq!(folder.take_changes(), [("b".into(), Some(half.clone()))]);
}

#[test]
fn random_requests_always_get_a_reply() {
    let (mut random, mut player) = (fastrand::Rng::with_seed(1), Player::default());
    assert!(player.answer(b"R\xff\xff\xff\xff").ends_with(b"a request is damaged."));
    let rom = assemble("|100 ;idle #10 DEO2 #01 #2e DEO @idle BRK");
    for _ in 0..500 {
        let content: Vec<u8> = (0..random.usize(..11)).map(|_| random.u8(..6)).collect();
        let record = (*random.choice(b"WACTPFLIZ?").unwrap(), &*content);
        let records = [(b'R', &*rom), record];
        assert!(send(&mut player, &records[random.usize(..2)..]).get(b'S').is_some());
    }
}

#[test]
fn a_failed_check_ends_the_run_and_slow_frames_give_up_following_pointers() {
    // Each frame counts to `work`. The sixth then reads past the end of a two-byte object.
    let reply_after = |work: &str| {
        let text = format!(
            "|100 ;frame #20 DEO2 BRK @frame ;data POP2k INC2 INC2 [ LIT &n 00 ] INCk ,&n STR #05 NEQ ?&busy POP2k
            &busy POP2 #{work} &loop #0001 SUB2 ORAk ?&loop POP2 BRK @data 0101"
        );
        let rom = assemble(&text);
        let mut addresses = (0x100..).zip(&rom).filter(|it| *it.1 == 0xa2).map(|it| it.0);
        let probes =
            [ProbeAction::Take { size: 2, block: None }, ProbeAction::Read(1)].map(|action| {
                (addresses.next().unwrap(), Probe { site: 7, operand: ProbeOperand::Top, action })
            });
        let table =
            CheckTable { probes: probes.into(), follows_pointers: true, ..CheckTable::default() };
        let (mut player, _) = start(&text, &[(b'K', &serde_json::to_vec(&table).unwrap())]);
        (0..6).map(|_| send(&mut player, &[(b'F', &[])])).last().unwrap()
    };
    let quick = reply_after("0010");
    assert_eq!(quick.text(b'!'), "A check has stopped the program.");
    assert!(
        matches!(serde_json::from_str(quick.text(b'?')), Ok(Fault::Check(it)) if it.site == Some(7))
    );
    assert_eq!(reply_after("ffff").get(b'!'), None);
}
