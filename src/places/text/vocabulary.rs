//! The words that addresses abbreviate or leave out, in many languages. They are spelt as they are once folded.
//!
//! A language that is missing still works, since any word may be cut short. Being listed only makes that cheaper.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::END_OF_NUMBER;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Street, rua, улица.
    StreetType,
    /// North, Saint, Upper: it tells one street from another.
    Qualifier,
    /// Of, de, am, and the words for "number".
    Particle,
    /// It comes before a number that is not the house's.
    Flat,
}

/// In each list, commas part groups of words that mean the same. A word in several lists takes the first's role.
const LISTS: [(Role, &str); 4] = [
    (
        Role::StreetType,
        "street st str, road rd, avenue avenida avinguda aven avda ave avd av, boulevard bulevar bulevardul bulvari \
         blvd boul bvd bld bul blv bd, drive dr, lane ln, court ct, place pl, square sq, terrace terr ter, \
         crescent cres cr, highway hwy, parkway pkwy, circle cir, close cl, gardens gdns, grove gr, alley aly, way wy, \
         trail trl, expressway expy, freeway fwy, parade pde, \
         strasse str, gasse g, weg wg w, platz pl, allee, chaussee ch, straat str, laan ln, plein pl, gracht gr, \
         steenweg stwg, gatan gata gate gade gt g, vagen vegen veien vej vei vn v, katu k, tie, \
         rue r, chemin chem ch, route rte rt, impasse imp, allee all, quai, faubourg fbg fg, cours crs, \
         rua r, travessa trav tv, praca pca pc, largo lgo lg, estrada estr est, alameda al, rodovia rod, \
         calle cll cl c, carrer c, carrera cra kra kr cr, plaza placa pza plz pl, paseo passeig pso pg, \
         carretera ctra, camino cno, pasaje pje, calzada calz, jiron jr, diagonal dg, transversal tv, \
         via v, viale vle, piazza pza, piazzale ple, corso cso, vicolo vic, strada str, \
         ulica ulice ul, aleja aleje al, plac pl, osiedle os, namesti nam, trida tr, utca u, korut krt, \
         caddesi cadde cad cd, sokak sokagi sok sk, mahallesi mah mh, jalan jln jl, gang gg, duong, \
         улица ул, вулиця вул, проспект просп пр, переулок пер, провулок пров, бульвар булевард бул, площадь площа пл, \
         шоссе ш, набережная наб, проезд пр, οδοσ οδ, λεωφοροσ λεωφ λ, شارع ش, רחוב רח, שדרות שד",
    ),
    (
        Role::Qualifier,
        "north nord norte n, south sud sur sul s, east est este e, west ouest oeste w, \
         northwest nw, northeast ne, southwest sw, southeast se, \
         saint sankt sint st, sainte ste, santa sta, santo sto, san sao s, mount mt, fort ft, upper upr, lower lwr, \
         doctor doktor doutor docteur dr, professor profesor prof, general gen gral gal, dom dona d, \
         senhora senora sra, nossa nuestra ntra, engenheiro eng, padre pe, presidente pres pdte, junior jr, \
         большая большой б, малая малый м, \
         first 1, second 2, third 3, fourth 4, fifth 5, sixth 6, seventh 7, eighth 8, ninth 9, tenth 10, \
         eleventh 11, twelfth 12, 一 1, 二 2, 三 3, 四 4, 五 5, 六 6, 七 7, 八 8, 九 9",
    ),
    (
        Role::Particle,
        "the, of, and, de, da, do, das, dos, du, des, del, della, dei, di, la, le, les, el, los, las, l, y, \
         am, an, im, in, auf, der, dem, den, zum, zur, van, von, het, \
         number numero num no nr n°, °, дом д, город г, 号, 號, 番, 丁, 目",
    ),
    (
        Role::Flat,
        "apartment apartamento appartement apto appt apt, flat, unit, suite, floor, room, top, stiege, wohnung whg, \
         piso, andar, lokal lok, daire, квартира кв",
    ),
];

const ORDINAL_ENDINGS: [&str; 8] = ["st", "nd", "rd", "th", "er", "ere", "eme", "°"];

pub struct Known {
    pub role: Role,
    /// The other words that can mean the same.
    pub equivalents: Vec<Vec<char>>,
}

impl Known {
    pub fn can_mean(&self, other: &[char]) -> bool {
        self.equivalents.iter().any(|equivalent| equivalent == other)
    }
}

static WORDS: LazyLock<HashMap<Vec<char>, Known>> = LazyLock::new(|| {
    let mut words = HashMap::default();
    for (role, list) in LISTS {
        for group in list.split(',') {
            let group: Vec<_> = group.split_whitespace().map(letters_of).collect();
            for word in &group {
                // Alone, a letter is more often a name, as in K Street, than an abbreviation.
                let is_also_a_name = word.len() == 1 && role == Role::StreetType;
                let role = if is_also_a_name { Role::Qualifier } else { role };
                let known = words.entry(word.clone()).or_insert(Known { role, equivalents: Vec::new() });
                known.equivalents.extend(group.iter().filter(|other| *other != word).cloned());
            }
        }
    }
    words
});

fn letters_of(word: &str) -> Vec<char> {
    let is_number = word.bytes().all(|byte| byte.is_ascii_digit());
    word.chars().chain(is_number.then_some(END_OF_NUMBER)).collect()
}

pub fn look_up(word: &[char]) -> Option<&'static Known> {
    WORDS.get(word)
}

pub fn is_ordinal_ending(letters: &[char]) -> bool {
    is_one_of(letters, &ORDINAL_ENDINGS)
}

pub fn is_one_of(letters: &[char], words: &[&str]) -> bool {
    words.iter().any(|word| word.chars().eq(letters.iter().copied()))
}
