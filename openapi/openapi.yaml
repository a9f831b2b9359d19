openapi: 3.1.0
info:
  title: Nearhand
  description: 'Real-time geospatial dispatch: exact nearest riders, one rider per order.'
  license:
    name: MIT
    identifier: MIT
  version: 0.1.0
paths:
  /v1/fleets/{fleet}/riders/{id}/location:
    post:
      tags:
      - riders
      summary: Post a rider's position
      description: The answer is sent once Redis has the fix. The newest fix wins, and a tie goes to the later arrival.
      operationId: post_location
      parameters:
      - name: fleet
        in: path
        required: true
        schema:
          type: string
          pattern: ^[a-z0-9_-]{1,64}$
        example: default
      - name: id
        in: path
        required: true
        schema:
          type: string
          pattern: ^[^,\x00-\x1f\x7f-\x9f]{1,128}$
        example: '42'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Location'
        required: true
      responses:
        '200':
          description: What became of the fix
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/LocationReceipt'
        4XX:
          description: Refused; `code` says why
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Try again after `Retry-After`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/nearest:
    get:
      tags:
      - search
      summary: Find the nearest riders
      description: 'The answer is exact: filters apply before the limit, and a silent rider is never listed.'
      operationId: find_nearest
      parameters:
      - name: fleet
        in: path
        required: true
        schema:
          type: string
          pattern: ^[a-z0-9_-]{1,64}$
        example: default
      - name: lat
        in: query
        required: true
        schema:
          type: number
          format: double
          maximum: 85.05112878
          minimum: -85.05112878
        example: 37.5665
      - name: lon
        in: query
        required: true
        schema:
          type: number
          format: double
          maximum: 180
          minimum: -180
        example: 126.978
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          default: 5
          maximum: 100
          minimum: 1
      - name: radius_m
        in: query
        required: false
        schema:
          type: number
          format: double
          default: 3000
          maximum: 200000
          minimum: 0
      - name: status
        in: query
        description: '`available` unless given.'
        required: false
        schema:
          type: string
          enum:
          - available
          - unavailable
          - busy
          - any
      - name: vehicle
        in: query
        required: false
        schema:
          $ref: '#/components/schemas/Tag'
      - name: tags
        in: query
        description: Comma-separated. A rider must have them all.
        required: false
        schema:
          type: string
      - name: exclude
        in: query
        description: Comma-separated ids of riders to pass over.
        required: false
        schema:
          type: string
      - name: zone
        in: query
        description: Only riders whose position is in this zone.
        required: false
        schema:
          $ref: '#/components/schemas/ZoneId'
      - name: also
        in: query
        description: Comma-separated fleets to search as well, up to 16.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The riders
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Nearest'
        4XX:
          description: Refused; `code` says why
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Try again after `Retry-After`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/events:
    get:
      tags:
      - events
      summary: Follow a fleet's events
      description: |-
        A rider's token hears only of its own offers and orders. A client that falls far behind is disconnected, and
        resumes with `Last-Event-ID` on any instance; `stream.gap` tells it if events were missed.
      operationId: stream_events
      parameters:
      - name: fleet
        in: path
        required: true
        schema:
          type: string
          pattern: ^[a-z0-9_-]{1,64}$
        example: default
      - name: types
        in: query
        description: Comma-separated types, or families such as `dispatch` or `zone.*`. `stream.gap` is always sent.
        required: false
        schema:
          type: string
      - name: Last-Event-ID
        in: header
        description: Resume after this event
        required: false
        schema:
          type:
          - string
          - 'null'
      responses:
        '200':
          description: The stream
          content:
            text/event-stream:
              schema:
                type: string
        4XX:
          description: Refused; `code` says why
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Try again after `Retry-After`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/map:
    get:
      tags:
      - operations
      summary: Read the live map's settings
      operationId: get_map_settings
      responses:
        '200':
          description: The settings
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/MapSettings'
        4XX:
          description: Refused; `code` says why
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Try again after `Retry-After`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/viewport:
    get:
      tags:
      - search
      summary: Find the riders in a rectangle of longitude and latitude
      operationId: find_in_viewport
      parameters:
      - name: fleet
        in: path
        required: true
        schema:
          type: string
          pattern: ^[a-z0-9_-]{1,64}$
        example: default
      - name: bbox
        in: query
        description: '`west,south,east,north`. It crosses 180° when west is above east.'
        required: true
        schema:
          type: string
        example: 126.9,37.5,127.1,37.6
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          default: 500
          maximum: 10000
          minimum: 1
      - name: status
        in: query
        description: '`any` unless given.'
        required: false
        schema:
          type: string
          enum:
          - available
          - unavailable
          - busy
          - any
      - name: format
        in: query
        required: false
        schema:
          type: string
          enum:
          - json
          - geojson
      - name: vehicle
        in: query
        required: false
        schema:
          $ref: '#/components/schemas/Tag'
      - name: tags
        in: query
        description: Comma-separated. A rider must have them all.
        required: false
        schema:
          type: string
      - name: exclude
        in: query
        description: Comma-separated ids of riders to pass over.
        required: false
        schema:
          type: string
      - name: zone
        in: query
        description: Only riders whose position is in this zone.
        required: false
        schema:
          $ref: '#/components/schemas/ZoneId'
      - name: also
        in: query
        description: Comma-separated fleets to search as well, up to 16.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The riders; with `format=geojson`, a FeatureCollection of them
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Viewport'
            application/geo+json:
              schema:
                type: object
        4XX:
          description: Refused; `code` says why
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Try again after `Retry-After`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/density:
    get:
      tags:
      - search
      summary: Count riders on a grid, for a zoomed-out map
      description: Lists the occupied cells that overlap the box, each counted whole. The grid is up to 49 cells across.
      operationId: get_density
      parameters:
      - name: fleet
        in: path
        required: true
        schema:
          type: string
          pattern: ^[a-z0-9_-]{1,64}$
        example: default
      - name: bbox
        in: query
        description: '`west,south,east,north`.'
        required: true
        schema:
          type: string
        example: 126.8,37.4,127.2,37.7
      responses:
        '200':
          description: The cells
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Density'
        4XX:
          description: Refused; `code` says why
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Try again after `Retry-After`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/supply:
    get:
      tags:
      - search
      summary: Count available and busy riders in each active zone
      description: A rider counts in the zones that covered its last fix when it arrived.
      operationId: list_supply
      parameters:
      - name: fleet
        in: path
        required: true
        schema:
          type: string
          pattern: ^[a-z0-9_-]{1,64}$
        example: default
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          default: 100
          maximum: 1000
          minimum: 1
      - name: cursor
        in: query
        description: The `next_cursor` of the page before.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SupplyList'
        4XX:
          description: Refused; `code` says why
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Try again after `Retry-After`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/locations:
    post:
      tags:
      - riders
      summary: Post many positions
      description: A bad item is rejected, and stops no other.
      operationId: post_locations
      parameters:
      - name: fleet
        in: path
        required: true
        schema:
          type: string
          pattern: ^[a-z0-9_-]{1,64}$
        example: default
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Batch'
        required: true
      responses:
        '200':
          description: What became of each fix
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/BatchReceipt'
        4XX:
          description: Refused; `code` says why
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Try again after `Retry-After`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/track/osmand:
    get:
      tags:
      - trackers
      summary: Take a message from the `OsmAnd` app
      operationId: get_osmand
      parameters:
      - name: token
        in: query
        description: A rider's token
        required: false
        schema:
          type: string
      - name: speed_unit
        in: query
        description: '`knots` unless given; the app needs `mps`'
        required: false
        schema:
          type: string
      responses:
        '200':
          description: Received, whether or not it was usable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TrackReceipt'
        4XX:
          description: Refused; `code` says why
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Try again after `Retry-After`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    post:
      tags:
      - trackers
      summary: Take a message from Traccar Client, or anything else that speaks the `OsmAnd` protocol
      description: Fields come in the query or a form, or as Traccar Client 9's JSON. The token may also be the Basic password.
      operationId: post_osmand
      parameters:
      - name: token
        in: query
        description: A rider's token
        required: false
        schema:
          type: string
      - name: speed_unit
        in: query
        description: '`knots` unless given, or `mps`, `kmh` or `mph`'
        required: false
        schema:
          type: string
      responses:
        '200':
          description: Received, whether or not it was usable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TrackReceipt'
        4XX:
          description: Refused; `code` says why
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Try again after `Retry-After`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/track/owntracks:
    post:
      tags:
      - trackers
      summary: Take a message from `OwnTracks`
      description: The token may also be the Basic password.
      operationId: post_owntracks
      parameters:
      - name: token
        in: query
        description: A rider's token
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              type:
              - object
              - 'null'
      responses:
        '200':
          description: Received; always an empty array
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
        4XX:
          description: Refused; `code` says why
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Try again after `Retry-After`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/track/background-geolocation:
    post:
      tags:
      - trackers
      summary: Take one location or a backlog from Transistor Software's background-geolocation
      operationId: post_geolocation
      parameters:
      - name: token
        in: query
        description: A rider's token
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              type:
              - object
              - 'null'
      responses:
        '200':
          description: Received, whether or not it was usable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TrackReceipt'
        4XX:
          description: Refused; `code` says why
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Try again after `Retry-After`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/restaurants:
    get:
      tags:
      - catalog
      summary: List restaurants, nearest first if a point is given
      operationId: list_restaurants
      parameters:
      - name: lat
        in: query
        required: false
        schema:
          type: number
          format: double
      - name: lon
        in: query
        required: false
        schema:
          type: number
          format: double
      - name: radius_m
        in: query
        description: Any distance unless given.
        required: false
        schema:
          type: number
          format: double
          maximum: 200000
          minimum: 0
      - name: open
        in: query
        required: false
        schema:
          type: boolean
      - name: min_rating
        in: query
        required: false
        schema:
          type: number
          format: double
      - name: tags
        in: query
        description: Comma-separated. A restaurant must have them all.
        required: false
        schema:
          type: string
      - name: q
        in: query
        description: Text in the name, in any letter case.
        required: false
        schema:
          type: string
      - name: delivers
        in: query
        description: If true, only those with an active zone that covers the point.
        required: false
        schema:
          type: boolean
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          default: 100
          maximum: 1000
          minimum: 1
      - name: cursor
        in: query
        description: The `next_cursor` of the page before.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RestaurantList'
        '304':
          description: As `If-None-Match` has it
        4XX:
          description: Refused; `code` says why
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Try again after `Retry-After`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    post:
      tags:
      - catalog
      summary: Create or replace many restaurants, all or none
      operationId: post_restaurants
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RestaurantBatch'
        required: true
      responses:
        '200':
          description: How many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stored'
        4XX:
          description: Refused; `code` says why
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Try again after `Retry-After`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/restaurants/{id}:
    get:
      tags:
      - catalog
      summary: Read a restaurant
      operationId: get_restaurant
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          pattern: ^[^,\x00-\x1f\x7f-\x9f]{1,128}$
        example: '42'
      responses:
        '200':
          description: The restaurant
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Restaurant'
        '304':
          description: As `If-None-Match` has it
        4XX:
          description: Refused; `code` says why
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Try again after `Retry-After`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    put:
      tags:
      - catalog
      summary: Create or replace a restaurant
      operationId: put_restaurant
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          pattern: ^[^,\x00-\x1f\x7f-\x9f]{1,128}$
        example: '42'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RestaurantFields'
        required: true
      responses:
        '200':
          description: The restaurant
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Restaurant'
        4XX:
          description: Refused; `code` says why
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Try again after `Retry-After`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    delete:
      tags:
      - catalog
      summary: Delete a restaurant
      operationId: delete_restaurant
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          pattern: ^[^,\x00-\x1f\x7f-\x9f]{1,128}$
        example: '42'
      responses:
        '204':
          description: Deleted
        4XX:
          description: Refused; `code` says why
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Try again after `Retry-After`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/zones:
    get:
      tags:
      - catalog
      summary: 'List zones in the order of their ids: all, those at a point, or those in a box'
      operationId: list_zones
      parameters:
      - name: lat
        in: query
        description: 'With `lon`: the active zones that cover this point, edge included.'
        required: false
        schema:
          type: number
          format: double
      - name: lon
        in: query
        required: false
        schema:
          type: number
          format: double
      - name: bbox
        in: query
        description: '`west,south,east,north`: the zones that touch this box, active or not.'
        required: false
        schema:
          type: string
      - name: geometry
        in: query
        description: Whether to include each zone's geometry. A page may then be shorter than `limit`.
        required: false
        schema:
          type: boolean
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          default: 100
          maximum: 1000
          minimum: 1
      - name: cursor
        in: query
        description: The `next_cursor` of the page before.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ZoneList'
        '304':
          description: As `If-None-Match` has it
        4XX:
          description: Refused; `code` says why
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Try again after `Retry-After`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    post:
      tags:
      - catalog
      summary: Create or replace many zones, all or none
      operationId: post_zones
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ZoneBatch'
        required: true
      responses:
        '200':
          description: How many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stored'
        4XX:
          description: Refused; `code` says why
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Try again after `Retry-After`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/zones/{id}:
    get:
      tags:
      - catalog
      summary: Read a zone
      operationId: get_zone
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          pattern: ^[^,\x00-\x1f\x7f-\x9f]{1,128}$
        example: '42'
      - name: format
        in: query
        required: false
        schema:
          type: string
          enum:
          - geojson
          - wkt
      responses:
        '200':
          description: The zone
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Zone'
        '304':
          description: As `If-None-Match` has it
        4XX:
          description: Refused; `code` says why
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Try again after `Retry-After`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    put:
      tags:
      - catalog
      summary: Create or replace a zone
      description: A zone across 180° must be split there into two parts.
      operationId: put_zone
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          pattern: ^[^,\x00-\x1f\x7f-\x9f]{1,128}$
        example: '42'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ZoneFields'
        required: true
      responses:
        '200':
          description: The zone
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Zone'
        4XX:
          description: Refused; `code` says why
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Try again after `Retry-After`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    delete:
      tags:
      - catalog
      summary: Delete a zone
      operationId: delete_zone
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          pattern: ^[^,\x00-\x1f\x7f-\x9f]{1,128}$
        example: '42'
      responses:
        '204':
          description: Deleted
        4XX:
          description: Refused; `code` says why
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Try again after `Retry-After`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets:
    get:
      tags:
      - fleets
      summary: List the fleets that the token reaches
      operationId: list_fleets
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          default: 100
          maximum: 1000
          minimum: 1
      - name: cursor
        in: query
        description: The `next_cursor` of the page before.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/FleetList'
        4XX:
          description: Refused; `code` says why
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Try again after `Retry-After`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}:
    get:
      tags:
      - fleets
      summary: Read a fleet
      operationId: get_fleet
      parameters:
      - name: fleet
        in: path
        required: true
        schema:
          type: string
          pattern: ^[a-z0-9_-]{1,64}$
        example: default
      responses:
        '200':
          description: The fleet
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Fleet'
        4XX:
          description: Refused; `code` says why
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Try again after `Retry-After`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    put:
      tags:
      - fleets
      summary: Create a fleet, or replace its settings
      description: A setting that is left out takes its default.
      operationId: put_fleet
      parameters:
      - name: fleet
        in: path
        required: true
        schema:
          type: string
          pattern: ^[a-z0-9_-]{1,64}$
        example: default
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Settings'
        required: true
      responses:
        '200':
          description: The fleet
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Fleet'
        4XX:
          description: Refused; `code` says why
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Try again after `Retry-After`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/riders/{id}:
    get:
      tags:
      - riders
      summary: Read a rider
      operationId: get_rider
      parameters:
      - name: fleet
        in: path
        required: true
        schema:
          type: string
          pattern: ^[a-z0-9_-]{1,64}$
        example: default
      - name: id
        in: path
        required: true
        schema:
          type: string
          pattern: ^[^,\x00-\x1f\x7f-\x9f]{1,128}$
        example: '42'
      responses:
        '200':
          description: The rider
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RiderDetail'
        4XX:
          description: Refused; `code` says why
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Try again after `Retry-After`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    delete:
      tags:
      - riders
      summary: Delete a rider
      description: Erases its position and profile, and revokes its tokens. 409 while it is busy.
      operationId: delete_rider
      parameters:
      - name: fleet
        in: path
        required: true
        schema:
          type: string
          pattern: ^[a-z0-9_-]{1,64}$
        example: default
      - name: id
        in: path
        required: true
        schema:
          type: string
          pattern: ^[^,\x00-\x1f\x7f-\x9f]{1,128}$
        example: '42'
      responses:
        '204':
          description: Deleted
        4XX:
          description: Refused; `code` says why
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Try again after `Retry-After`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    patch:
      tags:
      - riders
      summary: Change a rider, creating it if need be
      description: A rider's own token may set `status` alone.
      operationId: patch_rider
      parameters:
      - name: fleet
        in: path
        required: true
        schema:
          type: string
          pattern: ^[a-z0-9_-]{1,64}$
        example: default
      - name: id
        in: path
        required: true
        schema:
          type: string
          pattern: ^[^,\x00-\x1f\x7f-\x9f]{1,128}$
        example: '42'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RiderPatch'
        required: true
      responses:
        '200':
          description: The rider
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RiderDetail'
        4XX:
          description: Refused; `code` says why
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Try again after `Retry-After`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/riders/{id}/tokens:
    post:
      tags:
      - riders
      summary: Issue a token for a rider's phone
      operationId: issue_token
      parameters:
      - name: fleet
        in: path
        required: true
        schema:
          type: string
          pattern: ^[a-z0-9_-]{1,64}$
        example: default
      - name: id
        in: path
        required: true
        schema:
          type: string
          pattern: ^[^,\x00-\x1f\x7f-\x9f]{1,128}$
        example: '42'
      requestBody:
        content:
          application/json:
            schema:
              oneOf:
              - $ref: '#/components/schemas/TokenRequest'
              - type: 'null'
      responses:
        '200':
          description: The token
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Token'
        4XX:
          description: Refused; `code` says why
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Try again after `Retry-After`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    delete:
      tags:
      - riders
      summary: Revoke every token issued to a rider so far
      description: Holds on every instance within a second, and closes the rider's event streams.
      operationId: revoke_tokens
      parameters:
      - name: fleet
        in: path
        required: true
        schema:
          type: string
          pattern: ^[a-z0-9_-]{1,64}$
        example: default
      - name: id
        in: path
        required: true
        schema:
          type: string
          pattern: ^[^,\x00-\x1f\x7f-\x9f]{1,128}$
        example: '42'
      responses:
        '204':
          description: Revoked
        4XX:
          description: Refused; `code` says why
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Try again after `Retry-After`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/summary:
    get:
      tags:
      - fleets
      summary: Count a fleet's riders and open dispatches
      operationId: get_summary
      parameters:
      - name: fleet
        in: path
        required: true
        schema:
          type: string
          pattern: ^[a-z0-9_-]{1,64}$
        example: default
      responses:
        '200':
          description: The totals
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Summary'
        4XX:
          description: Refused; `code` says why
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Try again after `Retry-After`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/dispatches:
    get:
      tags:
      - dispatch
      summary: List dispatches, oldest first
      operationId: list_dispatches
      parameters:
      - name: fleet
        in: path
        required: true
        schema:
          type: string
          pattern: ^[a-z0-9_-]{1,64}$
        example: default
      - name: state
        in: query
        description: Comma-separated states, or `open` for the four that are.
        required: false
        schema:
          type: string
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          default: 100
          maximum: 1000
          minimum: 1
      - name: cursor
        in: query
        description: The `next_cursor` of the page before.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DispatchList'
        4XX:
          description: Refused; `code` says why
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Try again after `Retry-After`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/dispatches/{order_id}:
    get:
      tags:
      - dispatch
      summary: Read a dispatch
      operationId: get_dispatch
      parameters:
      - name: fleet
        in: path
        required: true
        schema:
          type: string
          pattern: ^[a-z0-9_-]{1,64}$
        example: default
      - name: order_id
        in: path
        required: true
        schema:
          type: string
          pattern: ^[^,\x00-\x1f\x7f-\x9f]{1,128}$
        example: '42'
      responses:
        '200':
          description: The dispatch
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dispatch'
        4XX:
          description: Refused; `code` says why
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Try again after `Retry-After`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    put:
      tags:
      - dispatch
      summary: Place an order
      description: 'Safe to repeat: the same body again is 200, and a different one is 409.'
      operationId: put_dispatch
      parameters:
      - name: fleet
        in: path
        required: true
        schema:
          type: string
          pattern: ^[a-z0-9_-]{1,64}$
        example: default
      - name: order_id
        in: path
        required: true
        schema:
          type: string
          pattern: ^[^,\x00-\x1f\x7f-\x9f]{1,128}$
        example: '42'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/OrderRequest'
        required: true
      responses:
        '200':
          description: The dispatch that this order has already
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dispatch'
        '201':
          description: The new dispatch
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dispatch'
        4XX:
          description: Refused; `code` says why
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Try again after `Retry-After`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/dispatches/{order_id}/accept:
    post:
      tags:
      - dispatch
      summary: Accept an offer
      operationId: accept_offer
      parameters:
      - name: fleet
        in: path
        required: true
        schema:
          type: string
          pattern: ^[a-z0-9_-]{1,64}$
        example: default
      - name: order_id
        in: path
        required: true
        schema:
          type: string
          pattern: ^[^,\x00-\x1f\x7f-\x9f]{1,128}$
        example: '42'
      requestBody:
        content:
          application/json:
            schema:
              oneOf:
              - $ref: '#/components/schemas/Actor'
              - type: 'null'
      responses:
        '200':
          description: The dispatch
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dispatch'
        4XX:
          description: Refused; `code` says why
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Try again after `Retry-After`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/dispatches/{order_id}/decline:
    post:
      tags:
      - dispatch
      summary: Decline an offer, which moves on to the next rider
      operationId: decline_offer
      parameters:
      - name: fleet
        in: path
        required: true
        schema:
          type: string
          pattern: ^[a-z0-9_-]{1,64}$
        example: default
      - name: order_id
        in: path
        required: true
        schema:
          type: string
          pattern: ^[^,\x00-\x1f\x7f-\x9f]{1,128}$
        example: '42'
      requestBody:
        content:
          application/json:
            schema:
              oneOf:
              - $ref: '#/components/schemas/Actor'
              - type: 'null'
      responses:
        '200':
          description: The dispatch
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dispatch'
        4XX:
          description: Refused; `code` says why
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Try again after `Retry-After`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/dispatches/{order_id}/pickup:
    post:
      tags:
      - dispatch
      summary: Report that the order has been picked up
      operationId: pick_up_order
      parameters:
      - name: fleet
        in: path
        required: true
        schema:
          type: string
          pattern: ^[a-z0-9_-]{1,64}$
        example: default
      - name: order_id
        in: path
        required: true
        schema:
          type: string
          pattern: ^[^,\x00-\x1f\x7f-\x9f]{1,128}$
        example: '42'
      requestBody:
        content:
          application/json:
            schema:
              oneOf:
              - $ref: '#/components/schemas/Actor'
              - type: 'null'
      responses:
        '200':
          description: The dispatch
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dispatch'
        4XX:
          description: Refused; `code` says why
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Try again after `Retry-After`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/dispatches/{order_id}/complete:
    post:
      tags:
      - dispatch
      summary: Report that the order has been delivered, which frees its rider
      operationId: complete_order
      parameters:
      - name: fleet
        in: path
        required: true
        schema:
          type: string
          pattern: ^[a-z0-9_-]{1,64}$
        example: default
      - name: order_id
        in: path
        required: true
        schema:
          type: string
          pattern: ^[^,\x00-\x1f\x7f-\x9f]{1,128}$
        example: '42'
      requestBody:
        content:
          application/json:
            schema:
              oneOf:
              - $ref: '#/components/schemas/Actor'
              - type: 'null'
      responses:
        '200':
          description: The dispatch
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dispatch'
        4XX:
          description: Refused; `code` says why
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Try again after `Retry-After`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/dispatches/{order_id}/cancel:
    post:
      tags:
      - dispatch
      summary: Cancel an order, which frees its rider
      operationId: cancel_order
      parameters:
      - name: fleet
        in: path
        required: true
        schema:
          type: string
          pattern: ^[a-z0-9_-]{1,64}$
        example: default
      - name: order_id
        in: path
        required: true
        schema:
          type: string
          pattern: ^[^,\x00-\x1f\x7f-\x9f]{1,128}$
        example: '42'
      requestBody:
        content:
          application/json:
            schema:
              oneOf:
              - $ref: '#/components/schemas/Actor'
              - type: 'null'
      responses:
        '200':
          description: The dispatch
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dispatch'
        4XX:
          description: Refused; `code` says why
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Try again after `Retry-After`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/dispatches/{order_id}/reassign:
    post:
      tags:
      - dispatch
      summary: Take an order from the rider named, and search afresh without that rider
      operationId: reassign_order
      parameters:
      - name: fleet
        in: path
        required: true
        schema:
          type: string
          pattern: ^[a-z0-9_-]{1,64}$
        example: default
      - name: order_id
        in: path
        required: true
        schema:
          type: string
          pattern: ^[^,\x00-\x1f\x7f-\x9f]{1,128}$
        example: '42'
      requestBody:
        content:
          application/json:
            schema:
              oneOf:
              - $ref: '#/components/schemas/Actor'
              - type: 'null'
      responses:
        '200':
          description: The dispatch
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dispatch'
        4XX:
          description: Refused; `code` says why
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Try again after `Retry-After`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/admin/cache/purge:
    post:
      tags:
      - catalog
      summary: Put every cached restaurant, or every cached zone, out of date
      description: Bumps the namespace's version. No key is scanned or deleted.
      operationId: purge_cache
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Purge'
        required: true
      responses:
        '200':
          description: Purged
          content:
            application/json:
              schema:
                type: object
        4XX:
          description: Refused; `code` says why
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Try again after `Retry-After`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/riders:
    patch:
      tags:
      - riders
      summary: Change many riders, all or none
      operationId: patch_riders
      parameters:
      - name: fleet
        in: path
        required: true
        schema:
          type: string
          pattern: ^[a-z0-9_-]{1,64}$
        example: default
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RiderPatches'
        required: true
      responses:
        '200':
          description: The riders
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RiderDetails'
        4XX:
          description: Refused; `code` says why
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Try again after `Retry-After`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /health/live:
    get:
      tags:
      - operations
      summary: Whether the process is running
      operationId: check_live
      responses:
        '200':
          description: It is
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
        4XX:
          description: Refused; `code` says why
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Try again after `Retry-After`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - {}
  /health/ready:
    get:
      tags:
      - operations
      summary: Whether to send this instance traffic
      description: 503 while it is shutting down or has no Redis. The database is left out, since pings and searches need none.
      operationId: check_ready
      responses:
        '200':
          description: Do
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
        4XX:
          description: Refused; `code` says why
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Try again after `Retry-After`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - {}
  /metrics:
    get:
      tags:
      - operations
      summary: Prometheus metrics
      operationId: get_metrics
      responses:
        '200':
          description: The text format
          content:
            text/plain:
              schema:
                type: string
        4XX:
          description: Refused; `code` says why
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Try again after `Retry-After`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
components:
  schemas:
    Actor:
      type: object
      properties:
        rider_id:
          oneOf:
          - $ref: '#/components/schemas/RiderId'
            description: Implied by a rider's token.
          - type: 'null'
      additionalProperties: false
    Batch:
      type: object
      required:
      - locations
      properties:
        locations:
          type: array
          items:
            $ref: '#/components/schemas/Location'
          maxItems: 10000
      additionalProperties: false
    BatchReceipt:
      type: object
      required:
      - results
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/BatchResult'
          description: One for each location, in order.
    BatchResult:
      type: object
      required:
      - outcome
      properties:
        outcome:
          type: string
          description: As for a single position, or `rejected`.
        reason:
          type:
          - string
          - 'null'
          description: Why it was rejected.
    BoundingBox:
      type: array
      items:
        type: number
        format: double
      description: West, south, east and north, in degrees. The box crosses 180° when west is above east.
      maxItems: 4
      minItems: 4
    ChosenStatus:
      type: string
      description: The status that a rider or a dispatcher can set.
      enum:
      - available
      - unavailable
    Density:
      type: object
      required:
      - cells
      properties:
        cells:
          type: array
          items:
            $ref: '#/components/schemas/DensityCell'
    DensityCell:
      type: object
      required:
      - bbox
      - count
      - available
      - busy
      properties:
        bbox:
          $ref: '#/components/schemas/BoundingBox'
        count:
          type: integer
          description: Riders of any status.
          minimum: 0
        available:
          type: integer
          minimum: 0
        busy:
          type: integer
          minimum: 0
    Dispatch:
      allOf:
      - $ref: '#/components/schemas/Order'
      - type: object
        required:
        - order_id
        - state
        - version
        - created_at
        - updated_at
        - search_expires_at
        properties:
          order_id:
            $ref: '#/components/schemas/OrderId'
          state:
            $ref: '#/components/schemas/State'
          version:
            type: integer
            format: int32
            description: Rises by one with each change of state.
            minimum: 0
          rider_id:
            oneOf:
            - $ref: '#/components/schemas/RiderId'
              description: Who holds it, or held it when it closed.
            - type: 'null'
          offer_expires_at:
            type:
            - string
            - 'null'
            format: date-time
          distance_m:
            type:
            - number
            - 'null'
            format: double
            description: How far the rider was from the pickup when it was chosen.
          created_at:
            type: string
            format: date-time
          updated_at:
            type: string
            format: date-time
            description: When it entered this state.
          search_expires_at:
            type: string
            format: date-time
          picked_up_at:
            type:
            - string
            - 'null'
            format: date-time
          passed:
            type: array
            items:
              $ref: '#/components/schemas/Pass'
            description: Riders who will not be offered it again. A rider's token is not shown them.
          shortage:
            oneOf:
            - $ref: '#/components/schemas/Shortage'
              description: Why it has found nobody, if it has not.
            - type: 'null'
    DispatchList:
      type: object
      required:
      - dispatches
      properties:
        dispatches:
          type: array
          items:
            $ref: '#/components/schemas/Dispatch'
        next_cursor:
          type:
          - string
          - 'null'
    FieldError:
      type: object
      required:
      - field
      - message
      properties:
        field:
          type: string
        message:
          type: string
    Fix:
      type: object
      description: A rider's last fix.
      required:
      - lat
      - lon
      - age_ms
      properties:
        lat:
          type: number
          format: double
        lon:
          type: number
          format: double
        age_ms:
          type: integer
          format: int64
          description: The age of the fix.
          minimum: 0
        accuracy_m:
          type:
          - number
          - 'null'
          format: float
        speed_mps:
          type:
          - number
          - 'null'
          format: float
        heading_deg:
          type:
          - number
          - 'null'
          format: float
    Fleet:
      allOf:
      - $ref: '#/components/schemas/Settings'
      - type: object
        required:
        - id
        properties:
          id:
            $ref: '#/components/schemas/FleetId'
    FleetId:
      type: string
      description: 'A city or a tenant: 1 to 64 of `a-z`, `0-9`, `_` and `-`.'
    FleetList:
      type: object
      required:
      - fleets
      properties:
        fleets:
          type: array
          items:
            $ref: '#/components/schemas/Fleet'
        next_cursor:
          type:
          - string
          - 'null'
    FoundRider:
      allOf:
      - $ref: '#/components/schemas/Fix'
      - type: object
        required:
        - id
        - fleet
        - distance_m
        - status
        - tags
        properties:
          id:
            $ref: '#/components/schemas/RiderId'
          fleet:
            $ref: '#/components/schemas/FleetId'
          distance_m:
            type: number
            format: double
            description: From the point, or from the centre of the box.
          status:
            $ref: '#/components/schemas/Status'
          vehicle:
            type:
            - string
            - 'null'
          tags:
            type: array
            items:
              type: string
    Health:
      type: object
      required:
      - status
      properties:
        status:
          type: string
          description: Always `ok`.
    ListedRestaurant:
      allOf:
      - $ref: '#/components/schemas/Restaurant'
      - type: object
        properties:
          distance_m:
            type:
            - number
            - 'null'
            format: double
            description: From the point, if one was given.
    Location:
      type: object
      description: One fix. `latitude`, `longitude` and `lng` are accepted too.
      required:
      - lat
      - lon
      properties:
        rider_id:
          oneOf:
          - $ref: '#/components/schemas/RiderId'
            description: Needed in a batch.
          - type: 'null'
        lat:
          type: number
          format: double
          example: 37.5665
          maximum: 85.05112878
          minimum: -85.05112878
        lon:
          type: number
          format: double
          example: 126.978
          maximum: 180
          minimum: -180
        recorded_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When the fix was taken, by the phone's clock. A missing or future time counts as the moment of arrival.
        sent_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When the request was sent, by the same clock. It corrects that clock's error.
        accuracy_m:
          type:
          - number
          - 'null'
          format: double
          maximum: 100000000
          minimum: 0
        speed_mps:
          type:
          - number
          - 'null'
          format: double
          maximum: 10000
          minimum: 0
        heading_deg:
          type:
          - number
          - 'null'
          format: double
          maximum: 360
          minimum: 0
      additionalProperties: false
    LocationReceipt:
      type: object
      required:
      - outcome
      properties:
        outcome:
          type: string
          description: '`applied`; `superseded` by a newer fix; `too_old` to show that the rider is live; or `too_coarse` to move it.'
        dispatch:
          type:
          - object
          - 'null'
          description: The offer or order that the rider holds.
    MapSettings:
      type: object
      properties:
        tile_url:
          type:
          - string
          - 'null'
          description: The template given as `--tile-url`. It needs a token, since it may hold a key.
        tile_attribution:
          type:
          - string
          - 'null'
    Namespace:
      type: string
      enum:
      - restaurants
      - zones
    Nearest:
      type: object
      required:
      - riders
      properties:
        riders:
          type: array
          items:
            $ref: '#/components/schemas/FoundRider'
          description: Nearest first.
    Order:
      type: object
      description: What was asked for.
      required:
      - pickup
      - radius_m
      - tags
      - auto_accept
      properties:
        pickup:
          $ref: '#/components/schemas/Position'
          description: The restaurant's position, if one was named.
        restaurant_id:
          oneOf:
          - $ref: '#/components/schemas/RestaurantId'
          - type: 'null'
        dropoff:
          oneOf:
          - $ref: '#/components/schemas/Position'
          - type: 'null'
        ready_at:
          type:
          - string
          - 'null'
          format: date-time
        radius_m:
          type: number
          format: double
        vehicle:
          oneOf:
          - $ref: '#/components/schemas/Tag'
          - type: 'null'
        tags:
          type: array
          items:
            $ref: '#/components/schemas/Tag'
        auto_accept:
          type: boolean
    OrderId:
      type: string
      description: An order within its fleet, spelt like a rider's id.
    OrderRequest:
      type: object
      description: Give either `pickup` or `restaurant_id`.
      properties:
        pickup:
          oneOf:
          - $ref: '#/components/schemas/Position'
          - type: 'null'
        restaurant_id:
          oneOf:
          - $ref: '#/components/schemas/RestaurantId'
            description: It must be open.
          - type: 'null'
        dropoff:
          oneOf:
          - $ref: '#/components/schemas/Position'
            description: With it, later orders can wait for this one's rider to finish nearby.
          - type: 'null'
        ready_at:
          type:
          - string
          - 'null'
          format: date-time
          description: The `optimal` policy makes no offer until the rider must leave to meet this.
        radius_m:
          type:
          - number
          - 'null'
          format: double
          description: 10,000 unless given.
          maximum: 200000
          minimum: 0
        vehicle:
          oneOf:
          - $ref: '#/components/schemas/Tag'
          - type: 'null'
        tags:
          type: array
          items:
            $ref: '#/components/schemas/Tag'
          description: The rider must have them all.
          maxItems: 32
        auto_accept:
          type:
          - boolean
          - 'null'
          description: Assigns the rider without an offer.
      additionalProperties: false
      example:
        pickup:
          lat: 37.5665
          lon: 126.978
    Pass:
      type: object
      required:
      - rider_id
      - reason
      - at
      - version
      properties:
        rider_id:
          $ref: '#/components/schemas/RiderId'
        reason:
          $ref: '#/components/schemas/PassReason'
        at:
          type: string
          format: date-time
        version:
          type: integer
          format: int32
          description: The version at which the dispatch went back to searching.
          minimum: 0
    PassReason:
      type: string
      enum:
      - declined
      - lapsed
      - reassigned
    Policy:
      type: string
      description: How orders are given to riders.
      enum:
      - optimal
      - nearest
    Position:
      type: object
      description: Degrees of latitude and longitude. Input also takes `latitude`, `longitude` and `lng`.
      required:
      - lat
      - lon
      properties:
        lat:
          type: number
          format: double
          maximum: 85.05112878
          minimum: -85.05112878
        lon:
          type: number
          format: double
          maximum: 180
          minimum: -180
    Problem:
      type: object
      required:
      - title
      - status
      - code
      - detail
      properties:
        title:
          type: string
          description: The name of the HTTP status.
        status:
          type: integer
          format: int32
          minimum: 0
        code:
          type: string
          description: Stable, for programs to match on.
        detail:
          type: string
          description: The cause, for people.
        errors:
          type: array
          items:
            $ref: '#/components/schemas/FieldError'
          description: The offending fields, if any.
    Purge:
      type: object
      required:
      - namespace
      properties:
        namespace:
          $ref: '#/components/schemas/Namespace'
      additionalProperties: false
    Refusal:
      type: object
      description: A fix that did not move its rider. The last is kept for a day.
      required:
      - at
      - reason
      properties:
        at:
          type: string
          format: date-time
          description: When it arrived.
        reason:
          type: string
        lat:
          type:
          - number
          - 'null'
          format: double
        lon:
          type:
          - number
          - 'null'
          format: double
    Restaurant:
      allOf:
      - $ref: '#/components/schemas/Position'
      - type: object
        required:
        - id
        - name
        - open
        - tags
        - zone_ids
        properties:
          id:
            $ref: '#/components/schemas/RestaurantId'
          name:
            type: string
          open:
            type: boolean
          rating:
            type:
            - number
            - 'null'
            format: double
          tags:
            type: array
            items:
              $ref: '#/components/schemas/Tag'
          zone_ids:
            type: array
            items:
              $ref: '#/components/schemas/ZoneId'
            description: The zones that it delivers to.
    RestaurantBatch:
      type: object
      required:
      - restaurants
      properties:
        restaurants:
          type: array
          items:
            $ref: '#/components/schemas/RestaurantFields'
          maxItems: 10000
      additionalProperties: false
    RestaurantFields:
      type: object
      description: '`latitude`, `longitude` and `lng` are accepted too.'
      required:
      - name
      - lat
      - lon
      properties:
        id:
          oneOf:
          - $ref: '#/components/schemas/RestaurantId'
            description: Needed in a batch.
          - type: 'null'
        name:
          type: string
          maxLength: 256
          minLength: 1
        lat:
          type: number
          format: double
          example: 37.5665
          maximum: 85.05112878
          minimum: -85.05112878
        lon:
          type: number
          format: double
          example: 126.978
          maximum: 180
          minimum: -180
        open:
          type:
          - boolean
          - 'null'
          description: True unless given.
        rating:
          type:
          - number
          - 'null'
          format: double
          description: On whatever scale you use.
          maximum: 100
          minimum: 0
        tags:
          type: array
          items:
            $ref: '#/components/schemas/Tag'
          maxItems: 32
        zone_ids:
          type: array
          items:
            $ref: '#/components/schemas/ZoneId'
          description: The zones that it delivers to. They need not exist yet.
          maxItems: 256
      additionalProperties: false
    RestaurantId:
      type: string
      description: A restaurant, spelt like a rider's id.
    RestaurantList:
      type: object
      required:
      - restaurants
      properties:
        restaurants:
          type: array
          items:
            $ref: '#/components/schemas/ListedRestaurant'
        next_cursor:
          type:
          - string
          - 'null'
    RiderDetail:
      allOf:
      - type: object
      - type: object
        required:
        - id
        - fleet
        - online
        - status
        - tags
        properties:
          id:
            $ref: '#/components/schemas/RiderId'
          fleet:
            $ref: '#/components/schemas/FleetId'
          online:
            type: boolean
          status:
            $ref: '#/components/schemas/Status'
          vehicle:
            type:
            - string
            - 'null'
          tags:
            type: array
            items:
              type: string
          dispatch:
            type:
            - object
            - 'null'
            description: The offer or order that it holds.
          last_seen_at:
            type:
            - string
            - 'null'
            format: date-time
          last_refusal:
            oneOf:
            - $ref: '#/components/schemas/Refusal'
              description: Shown by `GET` alone.
            - type: 'null'
      description: While the rider is online, it also has the fields of `Fix`.
    RiderDetails:
      type: object
      required:
      - riders
      properties:
        riders:
          type: array
          items:
            $ref: '#/components/schemas/RiderDetail'
          description: One for each change, in order.
    RiderId:
      type: string
      description: 'A rider within its fleet: 1 to 128 bytes, with no comma or control character. An integer means its digits.'
    RiderPatch:
      type: object
      description: A field that is left out keeps its value.
      properties:
        id:
          oneOf:
          - $ref: '#/components/schemas/RiderId'
            description: Needed in a batch.
          - type: 'null'
        status:
          oneOf:
          - $ref: '#/components/schemas/ChosenStatus'
            description: While the rider is busy, the status that it returns to.
          - type: 'null'
        vehicle:
          oneOf:
          - $ref: '#/components/schemas/Tag'
            description: '`null` takes it away.'
          - type: 'null'
        tags:
          type: array
          items:
            $ref: '#/components/schemas/Tag'
          description: Replaces them all.
          maxItems: 32
      additionalProperties: false
    RiderPatches:
      type: object
      required:
      - riders
      properties:
        riders:
          type: array
          items:
            $ref: '#/components/schemas/RiderPatch'
          maxItems: 10000
      additionalProperties: false
    Settings:
      type: object
      properties:
        stale_after_s:
          type: integer
          format: int32
          description: A rider silent for this long is offline.
          default: 30
          maximum: 86400
          minimum: 1
        service_area:
          oneOf:
          - $ref: '#/components/schemas/BoundingBox'
            description: Fixes outside this box are refused.
          - type: 'null'
          default: null
        matching:
          $ref: '#/components/schemas/Policy'
          default: optimal
        offer_ttl_s:
          type: integer
          format: int32
          description: How long a rider has to accept an offer.
          default: 20
          maximum: 86400
          minimum: 1
        search_timeout_s:
          type: integer
          format: int32
          description: How long an order searches, from the later of its creation and its `ready_at`.
          default: 1800
          maximum: 86400
          minimum: 1
        speed_mps:
          type: number
          format: double
          description: A rider's pace as the crow flies, from which travel times are estimated.
          default: 5.3
          maximum: 1000
          minimum: 0.1
        handover_s:
          type: integer
          format: int32
          description: The time from reaching a stop to handing over, and again from then to leaving.
          default: 0
          maximum: 3600
          minimum: 0
        max_accuracy_m:
          type: number
          format: double
          description: A coarser fix keeps its rider alive without moving it.
          default: 500.0
          maximum: 10000000
          minimum: 1
        max_fix_age_s:
          type: integer
          format: int32
          description: Heartbeats and coarse fixes keep a rider alive until its position is this old.
          default: 900
          maximum: 604800
          minimum: 1
    Shortage:
      type: object
      description: The riders within `radius_m`, up to the nearest 1,000, each counted under the first reason that applies.
      required:
      - at
      - near
      - declined
      - busy
      - unavailable
      - filtered
      properties:
        at:
          type: string
          format: date-time
        near:
          type: integer
          format: int32
          minimum: 0
        declined:
          type: integer
          format: int32
          description: Those in `passed`.
          minimum: 0
        busy:
          type: integer
          format: int32
          minimum: 0
        unavailable:
          type: integer
          format: int32
          minimum: 0
        filtered:
          type: integer
          format: int32
          description: Without the vehicle or the tags.
          minimum: 0
    State:
      type: string
      enum:
      - searching
      - offered
      - assigned
      - picked_up
      - completed
      - cancelled
      - expired
    Status:
      type: string
      description: '`busy` means that the rider holds an offer or an order.'
      enum:
      - available
      - unavailable
      - busy
    Stored:
      type: object
      required:
      - stored
      properties:
        stored:
          type: integer
          minimum: 0
    Summary:
      type: object
      required:
      - riders
      - dispatches
      properties:
        riders:
          type: object
          description: Riders online, by status.
          additionalProperties:
            type: integer
            minimum: 0
          propertyNames:
            type: string
        dispatches:
          type: object
          description: Open dispatches, by state.
          additionalProperties:
            type: integer
            format: int64
          propertyNames:
            type: string
    SupplyList:
      type: object
      required:
      - zones
      properties:
        zones:
          type: array
          items:
            $ref: '#/components/schemas/ZoneSupply'
        next_cursor:
          type:
          - string
          - 'null'
    Tag:
      type: string
      description: 'A tag or a kind of vehicle: 1 to 64 bytes, with no comma or control character.'
    Token:
      type: object
      required:
      - token
      properties:
        token:
          type: string
    TokenRequest:
      type: object
      properties:
        ttl_s:
          type:
          - integer
          - 'null'
          format: int64
          description: 30 days unless given.
          maximum: 315360000
          minimum: 1
      additionalProperties: false
    TrackReceipt:
      type: object
      required:
      - received
      properties:
        received:
          type: integer
          description: How many messages there were.
          minimum: 0
        outcome:
          type:
          - string
          - 'null'
          description: 'What became of a lone message: as for a posted position, or `heartbeat`, `rejected` or `ignored`.'
        dispatch:
          type:
          - object
          - 'null'
          description: The offer or order that the rider holds, in the answer to a lone message.
    Viewport:
      type: object
      required:
      - riders
      - truncated
      properties:
        riders:
          type: array
          items:
            $ref: '#/components/schemas/FoundRider'
          description: Nearest to the centre first.
        truncated:
          type: boolean
          description: Whether the box holds more than `limit`.
    Zone:
      type: object
      required:
      - id
      - name
      - active
      - bbox
      properties:
        id:
          $ref: '#/components/schemas/ZoneId'
        name:
          type: string
        active:
          type: boolean
        bbox:
          $ref: '#/components/schemas/BoundingBox'
        geometry:
          description: GeoJSON, or WKT with `format=wkt`. A list leaves it out unless asked.
    ZoneBatch:
      type: object
      required:
      - zones
      properties:
        zones:
          type: array
          items:
            $ref: '#/components/schemas/ZoneFields'
          maxItems: 10000
      additionalProperties: false
    ZoneFields:
      type: object
      required:
      - name
      - geometry
      properties:
        id:
          oneOf:
          - $ref: '#/components/schemas/ZoneId'
            description: Needed in a batch.
          - type: 'null'
        name:
          type: string
          maxLength: 256
          minLength: 1
        geometry:
          description: 'A Polygon or a multi-polygon, wound either way: a GeoJSON object, or WKT in a string.'
        active:
          type:
          - boolean
          - 'null'
          description: True unless given.
        bbox:
          oneOf:
          - $ref: '#/components/schemas/BoundingBox'
            description: Ignored, so that a zone can be put back as it was read.
          - type: 'null'
      additionalProperties: false
    ZoneId:
      type: string
      description: A zone, spelt like a rider's id.
    ZoneList:
      type: object
      required:
      - zones
      properties:
        zones:
          type: array
          items:
            $ref: '#/components/schemas/Zone'
        next_cursor:
          type:
          - string
          - 'null'
    ZoneSupply:
      type: object
      required:
      - zone_id
      - available
      - busy
      properties:
        zone_id:
          $ref: '#/components/schemas/ZoneId'
        available:
          type: integer
          format: int64
          minimum: 0
        busy:
          type: integer
          format: int64
          minimum: 0
  securitySchemes:
    token:
      type: http
      scheme: bearer
      bearerFormat: JWT
security:
- token: []
