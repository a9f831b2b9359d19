// The parts of openapi/openapi.yaml that the map reads.

export type Position = { lat: number; lon: number };
/** West, south, east, north. */
export type Box = [number, number, number, number];
export type Status = "available" | "busy" | "unavailable";
export type State = "searching" | "offered" | "assigned" | "picked_up" | "completed" | "cancelled" | "expired";

export type Fleet = { id: string; service_area: Box | null; profile: string };
export type Street = { class: string; geometry: { coordinates: [number, number][] } };
export type MapSettings = { tile_url: string | null; tile_attribution: string | null };
export type Summary = { riders: Record<Status, number>; dispatches: Partial<Record<State, number>> };
export type Cell = { bbox: Box; count: number; available: number; busy: number };
export type Zone = { id: string; name: string; active: boolean; bbox: Box; geometry?: GeoJSON.Geometry };
export type Restaurant = Position & { id: string; name: string; open: boolean; rating: number | null; tags: string[] };

export type Rider = Position & {
  id: string;
  status: Status;
  age_ms: number;
  distance_m: number;
  vehicle: string | null;
};

export type RiderDetail = Partial<Position> & {
  id: string;
  status: Status;
  online: boolean;
  vehicle: string | null;
  tags: string[];
  age_ms?: number;
  accuracy_m?: number;
  speed_mps?: number;
  heading_deg?: number;
  last_seen_at?: string | null;
  dispatch?: { order_id: string; state: State } | null;
  last_refusal?: { at: string; reason: string } | null;
};

export type Shortage = { near: number; declined: number; busy: number; unavailable: number; filtered: number };

export type Dispatch = {
  order_id: string;
  state: State;
  rider_id: string | null;
  restaurant_id: string | null;
  pickup: Position;
  dropoff: Position | null;
  radius_m: number;
  distance_m: number | null;
  created_at: string;
  updated_at: string;
  offer_expires_at: string | null;
  passed?: { rider_id: string; reason: string }[];
  shortage?: Shortage | null;
};

export type FleetEvent = { at?: string; rider_id?: string; order_id?: string; zone_id?: string };

/** What the details panel is about. `id` is typed by the user, and may be a rider's or an order's. */
export type Target = { kind: "rider" | "order" | "restaurant" | "id"; id: string } | { kind: "spot"; at: Position };

/** What the map rings, and the places that it joins to it. */
export type Highlight = { at: Place; spokes?: Place[] };
/** A rider's place follows its marker. */
export type Place = Position & { riderId?: string };

/** One reading of a target. `act` is what its one button does, and may name the next target. */
export type Panel = { content: (Node | false)[]; highlight?: Highlight; act?: () => Promise<Target | void> };
