import assert from "node:assert/strict";
import { test } from "node:test";
import { parsePosition } from "../src/places/coordinates.js";

const HERE = { lat: 51.5, lon: -0.125 };

test("a position is read as map sites copy it, and a decimal comma is no position", () => {
  const texts = ["51.5, -0.125", "(51.5,-0.125)", "51.5 −0.125", `51°30'00.0"N 0°07'30.0"W`, "51.5° N, 0.125° W"];
  for (const text of texts) assert.deepEqual(parsePosition(text), HERE, text);
  for (const text of ["51,5 -0,12", "High Street 12", "51.5", "12 N 5 W"])
    assert.equal(parsePosition(text), null, text);
});

test("a map link gives its pin, or else the middle of its view", () => {
  const links = [
    "https://www.google.com/maps/place/Big+Ben/@51.49,-0.13,17z/data=!3m1!4b1!8m2!3d51.5!4d-0.125!16z",
    "https://www.google.com/maps/@51.5,-0.125,17z",
    "https://www.google.com/maps/search/?api=1&query=51.5%2C-0.125",
    "https://www.google.com/maps/search/51.5,+-0.125?entry=tts",
    "https://maps.google.com/maps?q=loc:51.5,-0.125&ll=51.4,-0.1",
    "https://www.openstreetmap.org/?mlat=51.5&mlon=-0.125#map=17/51.49/-0.13",
    "https://www.openstreetmap.org/#map=17/51.5/-0.125",
    "https://maps.apple.com/?ll=51.5,-0.125&q=Dropped%20Pin",
    "https://www.bing.com/maps?cp=51.5~-0.125&lvl=16",
    "https://waze.com/ul?ll=51.5,-0.125&navigate=yes",
    "https://map.kakao.com/link/map/Home,51.5,-0.125",
    "https://yandex.com/maps/?ll=-0.13%2C51.49&pt=-0.125%2C51.5",
    "geo:51.5,-0.125?z=17",
    "geo:0,0?q=51.5,-0.125(Home)",
  ];
  for (const link of links) assert.deepEqual(parsePosition(link), HERE, link);
  for (const link of ["https://maps.app.goo.gl/Ab12", "geo:0,0?q=High+Street", "https://", "https://a.test/%"])
    assert.equal(parsePosition(link), null, link);
});
