//! The options that give a command its roads.

use std::{ffi::OsStr, path::PathBuf, sync::Arc, thread};

use clap::builder::TypedValueParser;

use crate::{
    extract::Extract,
    places::{Places, Survey},
    roads::{Map, Profile, Roads},
    spatial::BoundingBox,
    store::SecretUrl,
    travel::Sources,
};

#[derive(clap::Args)]
#[group(id = "road-sources")]
pub struct Args {
    #[command(flatten)]
    files: Files,
    /// An OSRM server that times one profile: car, scooter, bicycle or foot. Repeatable
    #[arg(long, env = "NEARHAND_OSRM", hide_env_values = true, value_name = "PROFILE=URL", value_parser = Server)]
    #[arg(value_delimiter = ',')]
    osrm: Vec<(Profile, SecretUrl)>,
}

#[derive(clap::Args)]
pub struct Files {
    /// An OpenStreetMap extract to time journeys on, and to find addresses in. Repeatable
    #[arg(long, env = "NEARHAND_ROADS", value_name = "FILE.osm.pbf")]
    roads: Vec<PathBuf>,
    /// Keeps only this part of the extracts, so that a whole country's file can be given
    #[arg(long, env = "NEARHAND_ROADS_AREA", value_name = "W,S,E,N", requires = "roads", allow_hyphen_values = true)]
    roads_area: Option<BoundingBox>,
}

/// All that a service takes from extracts.
pub struct Maps {
    pub roads: Arc<Roads>,
    pub places: Arc<Places>,
}

impl Args {
    pub fn load(self) -> anyhow::Result<(Sources, Option<Arc<Places>>)> {
        let (roads, places) = self.files.load_with_places()?.map(|maps| (maps.roads, maps.places)).unzip();
        Ok((Sources { roads, osrm: self.osrm }, places))
    }
}

impl Files {
    pub fn load(&self) -> anyhow::Result<Option<Arc<Roads>>> {
        if self.roads.is_empty() {
            return Ok(None);
        }
        let mut map = Map::default();
        for path in &self.roads {
            let extract = Extract::open(path, self.roads_area)?;
            map.add_extract(&extract)?;
        }
        Ok(Some(Arc::new(Roads::new(map))))
    }

    /// The places are indexed on a second thread, so that they add little to the wait.
    pub fn load_with_places(&self) -> anyhow::Result<Option<Maps>> {
        if self.roads.is_empty() {
            return Ok(None);
        }
        let (mut map, mut survey) = (Map::default(), Survey::default());
        for path in &self.roads {
            let extract = Extract::open(path, self.roads_area)?;
            let (for_roads, for_places) = side_by_side(|| map.add_extract(&extract), || survey.add_extract(&extract));
            for_roads.and(for_places)?;
        }
        let (roads, places) = side_by_side(|| Roads::new(map), || Places::new(survey));
        Ok(Some(Maps { roads: Arc::new(roads), places: Arc::new(places) }))
    }
}

fn side_by_side<A, B: Send>(one: impl FnOnce() -> A, other: impl FnOnce() -> B + Send) -> (A, B) {
    thread::scope(|scope| {
        let other = scope.spawn(other);
        (one(), other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

/// Parses `PROFILE=URL` without quoting it in the error, since the URL may hold a password.
#[derive(Clone)]
struct Server;

impl TypedValueParser for Server {
    type Value = (Profile, SecretUrl);

    fn parse_ref(&self, _: &clap::Command, _: Option<&clap::Arg>, text: &OsStr) -> Result<Self::Value, clap::Error> {
        let text = text.to_string_lossy();
        let server = text.split_once('=').and_then(|(profile, url)| Some((profile.parse().ok()?, url.parse().ok()?)));
        server.ok_or_else(|| {
            let message = "--osrm takes car, scooter, bicycle or foot, and a URL: car=http://127.0.0.1:5000\n";
            clap::Error::raw(clap::error::ErrorKind::InvalidValue, message)
        })
    }
}
