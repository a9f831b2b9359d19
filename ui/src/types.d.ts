// The parts of openapi/openapi.yaml that the pages read.

import type { Translate } from "./language.js";
import type { openNotices } from "./restaurant/notices.js";
import type { Api } from "./service/api.js";

export type Position = { lat: number; lon: number };
/** West, south, east, north. */
export type Box = [number, number, number, number];
export type Status = "available" | "busy" | "unavailable";
export type OpenState = "searching" | "offered" | "assigned" | "picked_up" | "returning";
export type State = OpenState | "completed" | "failed" | "cancelled" | "expired";
export type Picture = "photo" | "signature";
export type Proof = "code" | Picture;
export type Cause = "nobody_there" | "refused" | "wrong_address" | "damaged" | "cancelled" | "other";
export type OnFailure = "return" | "discard";
export type Review = "far_from_door" | "cash_differs" | "failed" | "expired" | "press_refused";

export type Fleet = {
  id: string;
  service_area: Box | null;
  profile: string;
  currency: string | null;
  proof_required: Proof[];
};
type Line = [lon: number, lat: number][];
export type Street = { class: string; name?: string | null; geometry: { coordinates: Line } };
export type Water = { geometry: { type: "LineString"; coordinates: Line } | { type: "Polygon"; coordinates: Line[] } };
/** The place field adds `typed`, which is the text that found it. */
export type FoundPlace = Position & { label: string; kind: "address" | "street" | "place"; typed?: string };
export type MapSettings = {
  tile_url: string | null;
  tile_attribution: string | null;
  bbox: Box | null;
  main_bbox: Box | null;
};
export type Summary = { riders: Record<Status, number>; dispatches: Partial<Record<State, number>> };
export type Cell = { bbox: Box; count: number; available: number; busy: number };
export type Zone = { id: string; name: string; active: boolean; bbox: Box; geometry?: GeoJSON.Geometry };
export type Restaurant = Position & {
  id: string;
  name: string;
  open: boolean;
  rating: number | null;
  tags: string[];
  prep_s?: number;
  address?: string;
  phone?: string;
};
export type Terms = { currency: string | null; address_search: boolean };

export type Rider = Position & {
  id: string;
  status: Status;
  age_ms: number;
  distance_m: number;
  vehicle: string | null;
};

export type RiderDetail = Partial<Position> & {
  id: string;
  name: string | null;
  phone: string | null;
  status: Status;
  online: boolean;
  vehicle: string | null;
  tags: string[];
  age_ms?: number;
  accuracy_m?: number;
  speed_mps?: number;
  heading_deg?: number;
  last_seen_at?: string | null;
  suspended: boolean;
  available_until: string | null;
  max_size: number | null;
  missed_offers: number;
  handing_over: string[];
  last_position?: Position;
  dispatch?: Dispatch | null;
  stops?: Stop[];
  last_refusal?: { at: string; reason: string; overtaken?: boolean } | null;
};

export type StopAction = "pickup" | "dropoff" | "return";
export type Stop = Position & { order_id: string; action: StopAction; eta: string | null };
export type Attention =
  | "rider_offline"
  | "no_rider"
  | "late"
  | "late_dropoff"
  | "outside_delivery_zones"
  | "code_locked"
  | "press_refused";
export type RefusedPress = {
  action: "pickup" | "release" | "complete" | "fail" | "return";
  pressed_at: string;
  cash_collected?: number | null;
};

export type Shortage = {
  near: number;
  declined: number;
  busy: number;
  unavailable: number;
  filtered: number;
  too_small?: number;
  no_route?: number;
};

export type QuoteReason =
  | "restaurant_closed"
  | "outside_service_area"
  | "outside_delivery_zones"
  | "no_route"
  | "no_rider"
  | "too_late";
export type Quote = {
  deliverable: boolean;
  reason: QuoteReason | null;
  delivery_m: number | null;
  pickup_eta: string | null;
  dropoff_eta: string | null;
  dropoff_by: string | null;
};

export type Dispatch = {
  order_id: string;
  state: State;
  rider_id: string | null;
  version: number;
  restaurant_id: string | null;
  restaurant_name: string | null;
  restaurant_address?: string;
  restaurant_phone?: string;
  handover?: Position;
  ready_at: string | null;
  food_ready?: boolean;
  remake?: boolean;
  rider_name?: string;
  deliver_after: string | null;
  deliver_by: string | null;
  priority: "normal" | "high";
  size: number | null;
  delivery_m: number | null;
  solo?: boolean;
  vehicle: string | null;
  tags: string[];
  details?: Record<string, unknown>;
  picked_up_at: string | null;
  closed_at: string | null;
  pickup_eta: string | null;
  dropoff_eta: string | null;
  attention: Attention[];
  waiting?: { reason: "not_ready" | "rider_finishing" | "no_rider"; until?: string; rider_id?: string };
  cancel_reason?: string;
  pickup: Position;
  dropoff: Position | null;
  radius_m: number;
  distance_m: number | null;
  created_at: string;
  updated_at: string;
  offer_expires_at: string | null;
  passed?: { rider_id: string; reason: string }[];
  shortage?: Shortage | null;
  offer_id?: string | null;
  arrived_at_pickup: string | null;
  arrived_at_dropoff: string | null;
  arrived_at_return: string | null;
  proof_required: Proof[];
  pictures: Picture[];
  code?: string | null;
  code_tries_left: number | null;
  proof: { distance_m: number | null; code: boolean; note: string | null; photo: boolean; signature: boolean } | null;
  cash_due: number | null;
  cash_collected: number | null;
  currency: string | null;
  on_failure: OnFailure;
  failure: { cause: Cause; at: string; reason?: string | null } | null;
  review?: Review[];
};

/** What became of each field that changed. */
export type Changes = Record<string, { from?: any; to?: any }>;

export type FleetEvent = {
  type: string;
  version?: number;
  at?: string;
  rider_id?: string;
  previous_rider_id?: string;
  order_id?: string;
  zone_id?: string;
  reason?: string;
  attention?: Attention[];
  stop?: StopAction;
  cause?: Cause;
  picture?: Picture;
  press?: RefusedPress;
};

export type TimelineStep = {
  type: string;
  version: number;
  at: string;
  actor: { role: string; name?: string | null };
  rider_id: string | null;
  reason: string | null;
  pass_reason?: string;
  attention?: Attention[];
  stop?: StopAction;
  cause?: Cause;
  picture?: Picture;
  press?: RefusedPress;
  changes?: Changes;
};

export type Trail = { fixes: Position[]; distance_m: number };

export type Progress = {
  state: State;
  dropoff_eta: string | null;
  ready_at: string | null;
  deliver_after: string | null;
  deliver_by: string | null;
  pickup: Position;
  dropoff: Position | null;
  rider_position?: Position;
  code?: string | null;
  arrived_at_pickup: string | null;
  arrived_at_dropoff: string | null;
};

export type OrderMap = { streets: { class: string; points: Line }[]; route: Line; attribution: string | null };

/** What the place field needs of its page. */
export type PlaceSource = {
  api: Api;
  /** In the language of the page. */
  t: Translate;
  /** For a reader who could give the service an extract. */
  howToGetSearch?: string;
  /** Whether the service has an extract. */
  hasSearch: () => boolean;
  /** Among equal matches, those nearest to this come first. */
  near: () => Position;
  /** Asks for a click on the page's map, if it has one. `from` is the place as it stands. */
  pick?: (from?: Position) => Promise<Position | null>;
};

/** What the restaurant's forms and buttons need. `path` is the fleet's. */
export type Kitchen = {
  api: Api;
  path: string;
  restaurant: Restaurant;
  terms: Terms;
  notices: ReturnType<typeof openNotices>;
};

// The console's own.

/** What panels and forms need of the fleet that is on the screen. */
export type FleetContext = {
  api: Api;
  /** The fleet's. */
  path: string;
  /** Its latest settings. */
  fleet: Fleet;
  places: PlaceSource;
  refreshOrders: () => void;
  /** Opens the list of all orders. */
  findOrders: (filters?: OrderFilters) => void;
  refreshRestaurants: () => void;
};

/** `day` is `yyyy-mm-dd`, and `outcome` is a state, `open` or `review`. */
export type OrderFilters = { q?: string; day?: string; rider_id?: string; restaurant_id?: string; outcome?: string };

export type Choice = { kind: "rider" | "order" | "restaurant"; id: string; label: string };

/** What the details panel is about. `search` is typed by the user, and may be an id or a place. */
export type Target =
  | { kind: Choice["kind"]; id: string }
  | { kind: "restaurants" }
  | { kind: "search"; text: string }
  | { kind: "roster" }
  | { kind: "spot"; at: Position | FoundPlace }
  | { kind: "choices"; choices: Choice[] };

/** What the map rings, the places that it joins to it, and the way that was ridden. It closes in on an address. */
export type Highlight = { at: Place; spokes?: Place[]; trail?: Position[]; isAddress?: boolean };
/** A rider's place follows its marker. */
export type Place = Position & { riderId?: string };

/** A button of a panel. `run` may name the next target. */
export type PanelAction = { label: string; look?: string; run: () => Promise<Target | void> };

/** One reading of a target. A final one is not read again, and a costly one says how long to rest. */
export type Panel = {
  content: (Node | false)[];
  highlight?: Highlight;
  actions?: PanelAction[];
  isFinal?: boolean;
  restMs?: number;
};
