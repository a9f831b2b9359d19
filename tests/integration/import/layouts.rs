//! Tables as people lay them out: merged cells, headers of several rows or none, and spare sheets and columns.

use rand::{SeedableRng, rngs::StdRng, seq::SliceRandom};

use super::fixtures::workbook;
use crate::harness::{dry_run, nearhand};

const PLAIN: &str =
    "id,name,lat,lon,open,zone_ids\n7,Uno,48.1,11.5,no,west\n8,Dos,48.2,11.6,no,west\n9,Tres,48.3,11.7,yes,west";

fn restaurants(content: impl AsRef<[u8]>, args: &[&str]) -> Result<String, String> {
    dry_run(&["import", "restaurants"], content, args)
}

fn sheet(lines: &str) -> Vec<u8> {
    workbook(&[("Shops", lines)])
}

/// What a successful import says besides its rows.
fn notes(content: impl AsRef<[u8]>) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, content).unwrap();
    let output = nearhand(&["import", "restaurants", "--dry-run"]).arg(file.path()).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn a_merged_cell_counts_for_every_row_and_column_that_it_covers() {
    let expected = restaurants(PLAIN, &[]).unwrap();
    let head = "id,name,lat,lon,notes,open,zone_ids";
    for body in [
        "7,Uno,48.1,11.5,,no,west\n8,Dos,48.2,11.6\n9,Tres,48.3,11.7,,yes\nmerge G2:G1048576 F2:F3",
        // LibreOffice keeps what a merged cell hides.
        "7,Uno,48.1,11.5,,no,west\n8,Dos,48.2,11.6,,yes,east\n9,Tres,48.3,11.7,,yes\nmerge F2:F3 G2:G4",
        "7,Uno,48.1,11.5,no,,west\n8,Dos,48.2,11.6\n9,Tres,48.3,11.7,,yes\nmerge E2:F3 G2:G4",
    ] {
        assert_eq!(restaurants(sheet(&format!("{head}\n{body}")), &[]).as_ref(), Ok(&expected), "{body}");
    }
    let complaint = restaurants(sheet("name,lat,lon,rating,open\nUno,48,11,0\nmerge D2:E2"), &[]).unwrap_err();
    assert!(complaint.contains("row 2: has one merged cell for both open and rating"), "{complaint}");
}

#[test]
fn a_header_may_have_several_rows() {
    let (expected, body) = (restaurants(PLAIN, &[]).unwrap(), PLAIN.split_once('\n').unwrap().1);
    for (head, merges) in [
        ("Our shops\nid,name,Place,,open,zone_ids\n,,lat,lon,,", "A1:F1 A2:A3 B2:B3 C2:D2 E2:E3 F2:F3"),
        ("id,name,lat,lon,Service,\n,,,,open,zone_ids", "A1:A2 B1:B2 C1:C2 D1:D2 E1:F1"),
        ("id,name,lat,lon,Service,\n,,,,Today,Area\n,,,,open,zone_ids", "A1:A3 B1:B3 C1:C3 D1:D3 E1:F1"),
        ("Restaurant,,lat,lon,open,zone_ids\nid,name,,,,", "A1:B1 C1:C2 D1:D2 E1:E2 F1:F2"),
        ("Shop,,lat,Place,,\nid,name,,lon,open,zone_ids", "A1:B1 C1:C2"),
    ] {
        // Saved as CSV, a merged cell is only in its first row and column.
        let text = format!("{head}\n{body}");
        assert_eq!(restaurants(&text, &[]).as_ref(), Ok(&expected), "{head}");
        assert_eq!(restaurants(sheet(&format!("{text}\nmerge {merges}")), &[]).as_ref(), Ok(&expected), "{head}");
    }
    let complaint = restaurants("id,name,lat,lon,state\n7,Uno,,,open\n8,Dos,48,11,\n", &[]).unwrap_err();
    assert!(complaint.contains("line 2: restaurant `Uno`: lat is missing"), "{complaint}");
}

#[test]
fn columns_may_be_chosen_by_number_with_a_header_or_without() {
    let expected = restaurants("name,lat,lon\nLa Una,48.1,11.5\n3,2,1", &[]).unwrap();
    let by_number = ["--column", "name=1", "--column", "lat=2", "--column", "lon=3"];
    for content in [
        "La Una,48.1,11.5\n3,2,1".into(),
        "La Una;48,1;11,5\n3;2;1".into(),
        "  \"La Una\"   48.1 11.5 \n  3   2 1".into(),
        "Shops of 2027\nLaden,Breite,Länge\nLa Una,48.1,11.5\n3,2,1".into(),
        "0,1,2,3\n0,La Una,48.1,11.5\n1,3,2,1".into(),
        sheet("La Una,48.1,11.5\n3,2,1"),
    ] {
        assert_eq!(restaurants(&content, &by_number).as_ref(), Ok(&expected), "{}", content.escape_ascii());
    }
    for (content, reason) in [
        ("Uno,n/a,n/a\nDos,48,11", "line 1: restaurant `Uno`: lat is missing"),
        ("Uno,48,11\nDos,north,east\nTres,48,11", "line 2: restaurant `Dos`: lat is not a number"),
        ("Uno 48 11 5\nDos 11 5", "line 2: has fewer cells than the first row"),
        ("Uno 48 11\nLa Dos 48 11", "line 2: has more cells than the first row"),
    ] {
        let complaint = restaurants(content, &by_number).unwrap_err();
        assert!(complaint.contains(reason), "{complaint}");
    }
}

#[test]
fn the_sheet_that_was_read_or_asked_for_is_named() {
    let book = workbook(&[("Last year", PLAIN), ("Now", "name,Nord,Ost\nUno,48,11")]);
    let said = notes(&book);
    assert!(said.contains("read the sheet `Last year`, since a column is missing from `Now`"), "{said}");
    let complaint = restaurants(&book, &["--layer", "now"]).unwrap_err();
    assert!(complaint.contains("sheet `Now`") && complaint.contains("lat among: name, Nord, Ost"), "{complaint}");
    assert!(restaurants(&book, &["--layer", "Next"]).unwrap_err().contains("among `Last year`, `Now`"));
}

#[test]
fn columns_that_were_ignored_are_named() {
    assert_eq!(notes(PLAIN), "");
    let said = notes("ShopName,lat,lon,Status,,Owner\nUno,48,11,closed,,1");
    assert!(said.contains("ignored the columns `Status`, `Owner`;"), "{said}");
}

#[test]
fn the_branches_of_a_chain_keep_their_ids_however_the_file_is_sorted_or_cut() {
    let import = |rows: &[&str]| restaurants(format!("name,lat,lon\n{}", rows.join("\n")), &[]).unwrap();
    let mut rows = ["Wok,48.1,11.5", "Wok,48.2,-11.6", "Wok,48.3,11.7", "Wok,48.10,11.50", "Solo,48,11"];
    let whole = import(&rows);
    assert_eq!(whole.lines().count(), 4);
    assert!(whole.contains(r#""id":"Wok 48.20000 -11.60000""#) && whole.contains(r#""id":"Solo""#), "{whole}");
    assert!(import(&rows[1..3]).lines().all(|line| whole.contains(line)));

    assert_eq!(import(&["Wok Inn,48,11", "Wok\u{a0}Inn,49,11"]).matches(r#""id":"Wok Inn 4"#).count(), 2);

    let mut random = StdRng::seed_from_u64(1);
    for _ in 0..5 {
        rows.shuffle(&mut random);
        assert!(import(&rows).lines().all(|line| whole.contains(line)), "{rows:?}");
    }
}
