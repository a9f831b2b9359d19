openapi: 3.1.0
info:
  title: Nearhand
  description: |
    Real-time geospatial dispatch: exact nearest riders, one rider per order.

    **To get a token,** run `nearhand token --role admin` in the directory where `nearhand serve` runs, or with the same
    `NEARHAND_SECRET`. `nearhand demo` prints one as it starts. Paste it under **Authorize**, or send it as
    `Authorization: Bearer …`. With it, *Issue a token for a rider's phone* makes a rider's.

    **To try an order,** send the examples of *Post a rider's position*, *Place an order* and *Accept an offer* within
    20 seconds of each other. They act on real data, in the fleet `default`.

    Every request is safe to repeat. Errors are RFC 9457 problem details with a stable `code`.
  license:
    name: MIT
    identifier: MIT
  version: 0.3.0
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
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: '- `too_large`: the body is over this route''s limit'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: |-
            - `invalid`: a parameter or a field is wrong, and `errors` names it
            - `outside_service_area`: the place is outside the fleet's `service_area`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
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
      - name: by
        in: query
        description: '`road` orders by the time to ride to the point, and `radius_m` still bounds the straight line.'
        required: false
        schema:
          type: string
          enum:
          - line
          - road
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
        description: Only riders whose position is in this zone. An inactive zone holds none.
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
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: |-
            - `invalid`: a parameter or a field is wrong, and `errors` names it
            - `no_roads`: `by=road` needs `serve --roads` or `--osrm`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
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
        A rider's token hears only of its own offers and orders, and a restaurant's only of its own orders, with nothing of
        their riders. A client resumes with `Last-Event-ID` on any instance; `stream.gap` tells it if events were missed.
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
        description: Comma-separated types, or families such as `dispatch` or `zone.*`. The `stream` family is always sent.
        required: false
        schema:
          type: string
      - name: recent
        in: query
        description: |-
          Starts this many of the fleet's events back, counting those that the client does not hear. `Last-Event-ID`
          overrides it.
        required: false
        schema:
          type: integer
          format: int64
          default: 0
          maximum: 1000
          minimum: 0
      - name: token
        in: query
        description: A rider's token, in place of the `Authorization` header.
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
          description: A stream that does not end. The schema is that of each event's `data`.
          content:
            text/event-stream:
              schema:
                $ref: '#/components/schemas/Event'
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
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
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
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
        description: Only riders whose position is in this zone. An inactive zone holds none.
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
                $ref: '#/components/schemas/ViewportGeoJson'
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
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
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/qr:
    post:
      tags:
      - operations
      summary: Draw a QR code
      description: The console shows a rider's sign-in address as one. The text is in the body, since it holds a token.
      operationId: draw_qr_code
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/QrRequest'
        required: true
      responses:
        '200':
          description: The code
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/QrPicture'
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: '- `too_large`: the body is over this route''s limit'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/pace:
    get:
      tags:
      - dispatch
      summary: Read what has been learnt of a fleet's rides and stops
      operationId: get_pace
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
          description: What estimates go by
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Pace'
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/supply:
    get:
      tags:
      - search
      summary: Count available and busy riders in each active zone
      description: |-
        A rider counts in the zones that covered its last fix when it arrived. Zones beyond the fleet's `service_area`
        are left out.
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
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/route:
    get:
      tags:
      - roads
      summary: Find the quickest route between two points
      operationId: find_route
      parameters:
      - name: from_lat
        in: query
        required: true
        schema:
          type: number
          format: double
        example: 37.5665
      - name: from_lon
        in: query
        required: true
        schema:
          type: number
          format: double
        example: 126.978
      - name: to_lat
        in: query
        required: true
        schema:
          type: number
          format: double
        example: 37.57
      - name: to_lon
        in: query
        required: true
        schema:
          type: number
          format: double
        example: 126.99
      - name: profile
        in: query
        description: '`bicycle` unless given.'
        required: false
        schema:
          type: string
          description: A way of travelling.
          enum:
          - car
          - scooter
          - bicycle
          - foot
      - name: vehicle
        in: query
        description: A rider's vehicle. If it stands for a profile, as `bike` does, that is used instead.
        required: false
        schema:
          $ref: '#/components/schemas/Tag'
      responses:
        '200':
          description: The route
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Route'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/streets:
    get:
      tags:
      - roads
      summary: List the streets and the water in a rectangle
      description: |-
        They come from `--roads`, and there are none without it. A restaurant may ask for up to a kilometre each way, to
        show a door.
      operationId: list_streets
      parameters:
      - name: bbox
        in: query
        description: '`west,south,east,north`.'
        required: true
        schema:
          type: string
        example: 126.97,37.56,126.99,37.57
      responses:
        '200':
          description: The streets
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StreetList'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/places:
    get:
      tags:
      - roads
      summary: Find an address, a street or a named place
      description: |-
        They come from the extracts of `--roads`. The search forgives case, accents, word order, spaces, an unfinished word,
        a typo and the usual abbreviations.
      operationId: find_places
      parameters:
      - name: q
        in: query
        description: An address, a street or a name, as a person types it. Without it, the answer is what is at `lat` and `lon`.
        required: false
        schema:
          type: string
          maxLength: 200
        example: 12 High Street
      - name: lat
        in: query
        description: 'With `lon`: among equal matches, the nearer comes first.'
        required: false
        schema:
          type: number
          format: double
        example: 37.5665
      - name: lon
        in: query
        required: false
        schema:
          type: number
          format: double
        example: 126.978
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          default: 5
          maximum: 50
          minimum: 1
      responses:
        '200':
          description: What was found, which may be nothing
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PlaceList'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: |-
            - `invalid`: a parameter or a field is wrong, and `errors` names it
            - `no_roads`: it needs an extract, which `serve --roads` gives
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/locations:
    post:
      tags:
      - riders
      summary: Post many positions
      description: A bad item is rejected, and stops no other. Of one rider's fixes, those before its newest 128 are `superseded`.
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
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: '- `too_large`: the body is over this route''s limit'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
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
        description: A rider's token, for an app that cannot send `Authorization`.
        required: false
        schema:
          type: string
      - name: lat
        in: query
        required: false
        schema:
          type: number
          format: double
        example: 37.5665
      - name: lon
        in: query
        required: false
        schema:
          type: number
          format: double
        example: 126.978
      - name: timestamp
        in: query
        description: RFC 3339, or seconds or milliseconds since 1970.
        required: false
        schema:
          type: string
      - name: accuracy
        in: query
        description: In metres. `hdop` is accepted too.
        required: false
        schema:
          type: number
          format: double
      - name: speed
        in: query
        description: In `speed_unit`.
        required: false
        schema:
          type: number
          format: double
      - name: speed_unit
        in: query
        description: '`knots` unless given, or `mps`, `kmh` or `mph`. The `OsmAnd` app needs `mps`.'
        required: false
        schema:
          type: string
      - name: bearing
        in: query
        description: In degrees. `heading` is accepted too.
        required: false
        schema:
          type: number
          format: double
      responses:
        '200':
          description: Received, whether or not it was usable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TrackReceipt'
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: '- `too_large`: the body is over this route''s limit'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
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
        description: A rider's token, for an app that cannot send `Authorization`.
        required: false
        schema:
          type: string
      - name: lat
        in: query
        required: false
        schema:
          type: number
          format: double
        example: 37.5665
      - name: lon
        in: query
        required: false
        schema:
          type: number
          format: double
        example: 126.978
      - name: timestamp
        in: query
        description: RFC 3339, or seconds or milliseconds since 1970.
        required: false
        schema:
          type: string
      - name: accuracy
        in: query
        description: In metres. `hdop` is accepted too.
        required: false
        schema:
          type: number
          format: double
      - name: speed
        in: query
        description: In `speed_unit`.
        required: false
        schema:
          type: number
          format: double
      - name: speed_unit
        in: query
        description: '`knots` unless given, or `mps`, `kmh` or `mph`. The `OsmAnd` app needs `mps`.'
        required: false
        schema:
          type: string
      - name: bearing
        in: query
        description: In degrees. `heading` is accepted too.
        required: false
        schema:
          type: number
          format: double
      responses:
        '200':
          description: Received, whether or not it was usable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TrackReceipt'
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: '- `too_large`: the body is over this route''s limit'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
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
              $ref: '#/components/schemas/OwnTracksMessage'
        required: true
      responses:
        '200':
          description: Received; always an empty array
          content:
            application/json:
              schema:
                type: array
                items:
                  type: string
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: '- `too_large`: the body is over this route''s limit'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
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
              $ref: '#/components/schemas/GeolocationMessage'
        required: true
      responses:
        '200':
          description: Received, whether or not it was usable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TrackReceipt'
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: '- `too_large`: the body is over this route''s limit'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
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
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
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
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: '- `too_large`: the body is over this route''s limit'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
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
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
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
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: '- `too_large`: the body is over this route''s limit'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    delete:
      tags:
      - catalog
      summary: Delete a restaurant
      description: It also revokes its tokens, in every fleet.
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
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    patch:
      tags:
      - catalog
      summary: Open or close a restaurant
      description: The restaurant may, and so may a dispatcher whose token is not confined to a fleet. Orders that are already placed go on.
      operationId: patch_restaurant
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
              $ref: '#/components/schemas/RestaurantPatch'
        required: true
      responses:
        '200':
          description: The restaurant
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Restaurant'
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: '- `too_large`: the body is over this route''s limit'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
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
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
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
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: '- `too_large`: the body is over this route''s limit'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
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
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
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
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: '- `too_large`: the body is over this route''s limit'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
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
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/follow:
    get:
      tags:
      - dispatch
      summary: Read an order as its customer
      description: Takes only a link's token. The state is at most a quarter of a second old, and the ETA about 30 seconds.
      operationId: follow_order
      responses:
        '200':
          description: The order's progress
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Progress'
        '401':
          description: |-
            - `unauthorized`: the token is missing, invalid, expired or revoked
            - `link_ended`: the order closed over 15 minutes ago or has been erased, or its link has been replaced
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/follow/map:
    get:
      tags:
      - dispatch
      summary: Read the streets around a customer's order, and its route
      description: Takes only a link's token. It depends on the pickup and the drop-off alone, so ask again only if those move.
      operationId: get_order_map
      responses:
        '200':
          description: What to draw
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OrderMap'
        '401':
          description: |-
            - `unauthorized`: the token is missing, invalid, expired or revoked
            - `link_ended`: the order closed over 15 minutes ago or has been erased, or its link has been replaced
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/quote:
    post:
      tags:
      - dispatch
      summary: Quote an order
      description: |-
        Takes the body that would place it, and stores nothing. It counts the kitchen, the orders that are waiting and the
        riders who are busy.
      operationId: quote_order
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
              $ref: '#/components/schemas/OrderRequest'
        required: true
      responses:
        '200':
          description: The quote
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Quote'
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: '- `too_large`: the body is over this route''s limit'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: |-
            - `invalid`: a parameter or a field is wrong, and `errors` names it
            - `outside_service_area`: the place is outside the fleet's `service_area`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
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
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/terms:
    get:
      tags:
      - fleets
      summary: Read the terms on which a fleet takes orders
      description: A restaurant's token may, though it cannot read the fleet's other settings.
      operationId: get_terms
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
          description: The terms
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/FleetTerms'
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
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
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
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
            example:
              matching: optimal
              stale_after_s: 30
        required: true
      responses:
        '200':
          description: The fleet
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Fleet'
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: '- `too_large`: the body is over this route''s limit'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    delete:
      tags:
      - fleets
      summary: Delete a fleet
      description: |-
        Erases its settings, its riders and its finished orders, and revokes its riders' and restaurants' tokens.
        409 while it has an open order.
      operationId: delete_fleet
      parameters:
      - name: fleet
        in: path
        required: true
        schema:
          type: string
          pattern: ^[a-z0-9_-]{1,64}$
        example: default
      responses:
        '204':
          description: Deleted
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: '- `open_orders`: the fleet has open orders'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    patch:
      tags:
      - fleets
      summary: Change some of a fleet's settings
      description: A setting that is left out keeps its value, and `null` brings back its default.
      operationId: patch_fleet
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
            example:
              offer_ttl_s: 30
        required: true
      responses:
        '200':
          description: The fleet
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Fleet'
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: '- `too_large`: the body is over this route''s limit'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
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
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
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
      - name: erase
        in: query
        description: Also erases its trail, and takes its id out of past orders, events and the report.
        required: false
        schema:
          type: boolean
          default: false
      responses:
        '204':
          description: Deleted
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: '- `rider_busy`: the rider holds an offer or an order'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    patch:
      tags:
      - riders
      summary: Change a rider, creating it if need be
      description: A rider's own token may set only `status` and `available_until`.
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
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: '- `rider_being_deleted`: the rider is being deleted'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: '- `too_large`: the body is over this route''s limit'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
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
              $ref: '#/components/schemas/TokenRequest'
      responses:
        '200':
          description: The token
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Token'
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: '- `too_large`: the body is over this route''s limit'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    delete:
      tags:
      - riders
      summary: Revoke every token issued to a rider so far
      description: |-
        Holds on every instance within a second, and ends the rider's event streams and pushes. The answer takes about a
        second, and a token issued after it works.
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
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/restaurants/{id}/tokens:
    post:
      tags:
      - catalog
      summary: Issue a token for a restaurant's tablet
      description: The token can close the restaurant, which all fleets share, so staff who are confined to a fleet cannot issue it.
      operationId: issue_restaurant_token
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
              $ref: '#/components/schemas/TokenRequest'
      responses:
        '200':
          description: The token
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Token'
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: '- `too_large`: the body is over this route''s limit'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    delete:
      tags:
      - catalog
      summary: Revoke every token issued to a restaurant for this fleet so far
      description: It takes effect as a rider's revocation does. The restaurant's orders go on.
      operationId: revoke_restaurant_tokens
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
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/staff/{name}/tokens:
    delete:
      tags:
      - operations
      summary: Revoke every token issued to one of the staff so far
      description: |-
        The name is the tokens' `sub`, which `nearhand token --name` sets. It covers admins, dispatchers and monitors in
        every fleet, and takes effect as a rider's revocation does.
      operationId: revoke_staff_tokens
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
        example: night-shift
      responses:
        '204':
          description: Revoked
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/riders/{id}/work:
    get:
      tags:
      - riders
      summary: Read all that a rider's screen shows
      description: A rider that does not exist yet is off duty, and holds nothing.
      operationId: get_work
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
      - name: after
        in: query
        description: The `cursor` of the last answer. Without it there is no `news`.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The rider's work
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Work'
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/riders/{id}/push:
    put:
      tags:
      - riders
      summary: Have a rider's offers and changes pushed to a browser
      description: |-
        Subscribe with the `push_key` of the rider's `work`. A rider has one subscription, which this replaces. It ends when
        the token that made it expires, or the rider's tokens are revoked.
      operationId: put_push_subscription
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
              $ref: '#/components/schemas/PushSubscription'
        required: true
      responses:
        '204':
          description: Subscribed
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: '- `too_large`: the body is over this route''s limit'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    delete:
      tags:
      - riders
      summary: Stop pushing to a rider's browser
      operationId: delete_push_subscription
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
          description: It has no subscription now
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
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
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/dispatches:
    get:
      tags:
      - dispatch
      summary: List dispatches by when they were created
      operationId: list_dispatches
      parameters:
      - name: fleet
        in: path
        required: true
        schema:
          type: string
          pattern: ^[a-z0-9_-]{1,64}$
        example: default
      - name: q
        in: query
        description: Any part of the id or of a value in `details`, in any case and however a phone number is spaced.
        required: false
        schema:
          type: string
          maxLength: 200
      - name: state
        in: query
        description: Comma-separated states, or `open` for the five that are.
        required: false
        schema:
          type: string
      - name: rider_id
        in: query
        description: Only those that this rider holds, or held when they closed.
        required: false
        schema:
          $ref: '#/components/schemas/RiderId'
      - name: restaurant_id
        in: query
        description: Only those from this restaurant. A restaurant's token implies it.
        required: false
        schema:
          $ref: '#/components/schemas/RestaurantId'
      - name: since
        in: query
        description: Only those created at or after this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: until
        in: query
        description: Only those created before this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: attention
        in: query
        description: Only those that need a person, or only those that do not.
        required: false
        schema:
          type: boolean
      - name: review
        in: query
        description: Only closed ones that still need a person, or only others.
        required: false
        schema:
          type: boolean
      - name: order
        in: query
        description: '`oldest` unless given.'
        required: false
        schema:
          type: string
          enum:
          - oldest
          - newest
      - name: format
        in: query
        description: '`json` unless given. A CSV file holds the whole list, unless there is a `limit`.'
        required: false
        schema:
          type: string
          enum:
          - json
          - csv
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
          description: A page, or a file
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DispatchList'
            text/csv:
              schema:
                type: string
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `upgrading`: orders from before an upgrade are still being indexed
            - `deleting`: the fleet is being deleted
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
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    put:
      tags:
      - dispatch
      summary: Place an order
      description: 'Safe to repeat: the same body again is 200, even after an edit, and a different one is 409.'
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
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: |-
            - `order_exists`: an order with this id was placed with another body
            - `restaurant_closed`: the restaurant is closed
            - `rider_busy`: the rider holds an offer or an order
            - `rider_suspended`: the rider is suspended
            - `rider_too_small`: the rider would have more on board than its `max_size`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: '- `too_large`: the body is over this route''s limit'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: |-
            - `invalid`: a parameter or a field is wrong, and `errors` names it
            - `outside_service_area`: the place is outside the fleet's `service_area`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    delete:
      tags:
      - dispatch
      summary: Erase a closed order
      description: |-
        With its timeline, events and trail, and its riders' positions near its drop-off. The report keeps its figures. 409
        while it is open, or another order that was handed over there is.
      operationId: delete_dispatch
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
        '204':
          description: Erased
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: '- `wrong_state`: the order''s state does not allow it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    patch:
      tags:
      - dispatch
      summary: Edit an order
      description: Its rider keeps it, and hears `dispatch.updated`. An open offer that no longer suits its rider is withdrawn.
      operationId: patch_dispatch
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
              $ref: '#/components/schemas/OrderPatch'
        required: true
      responses:
        '200':
          description: The dispatch
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dispatch'
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: |-
            - `rider_too_small`: the rider would have more on board than its `max_size`
            - `wrong_state`: the order's state does not allow it
            - `order_changed`: the order has changed since `if_version`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: '- `too_large`: the body is over this route''s limit'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: |-
            - `invalid`: a parameter or a field is wrong, and `errors` names it
            - `outside_service_area`: the place is outside the fleet's `service_area`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/dispatches/{order_id}/timeline:
    get:
      tags:
      - record
      summary: Read an order's timeline
      description: Each step says who acted, why, and where the rider was.
      operationId: get_timeline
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
      - name: cursor
        in: query
        description: The `next_cursor` of the page before. A page holds 1,000 steps.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The steps
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Timeline'
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/log:
    get:
      tags:
      - record
      summary: Read a fleet's order events from the database
      description: |-
        Following `cursor` misses none, whatever happens to Redis. 410 if the cursor is from before a restore
        (`cursor_unknown`), or events after it are no longer kept (`cursor_expired`).
      operationId: read_log
      parameters:
      - name: fleet
        in: path
        required: true
        schema:
          type: string
          pattern: ^[a-z0-9_-]{1,64}$
        example: default
      - name: after
        in: query
        description: The `cursor` of the last answer, or the `id` in an order event. Without it, the oldest event kept comes first.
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
      responses:
        '200':
          description: The next events
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Log'
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '410':
          description: |-
            - `cursor_expired`: events after the cursor are no longer kept
            - `cursor_unknown`: the database has been restored to before the cursor
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/dispatches/{order_id}/link:
    post:
      tags:
      - dispatch
      summary: Make the link with which a customer follows an order
      description: An order has the same link until you `replace` it. The link ends 15 minutes after the order closes.
      operationId: make_link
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
              $ref: '#/components/schemas/LinkRequest'
      responses:
        '200':
          description: The link
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CustomerLink'
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: '- `order_changed`: the order has changed since `if_version`'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: '- `too_large`: the body is over this route''s limit'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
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
              $ref: '#/components/schemas/RiderAction'
      responses:
        '200':
          description: The dispatch
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dispatch'
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: |-
            - `not_this_riders`: the order is not, or no longer, this rider's
            - `wrong_state`: the order's state does not allow it
            - `order_changed`: the order has changed since `if_version`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: '- `too_large`: the body is over this route''s limit'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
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
              $ref: '#/components/schemas/ActionWithReason'
      responses:
        '200':
          description: The dispatch
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dispatch'
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: |-
            - `not_this_riders`: the order is not, or no longer, this rider's
            - `wrong_state`: the order's state does not allow it
            - `already_done`: it had been done, and not with this `reason`, note or cash
            - `order_changed`: the order has changed since `if_version`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: '- `too_large`: the body is over this route''s limit'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/dispatches/{order_id}/ready:
    post:
      tags:
      - dispatch
      summary: Say that the food is ready now
      description: It sets `ready_at` and `food_ready`, so that a rider is asked at once. After pickup it changes nothing.
      operationId: mark_ready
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
              $ref: '#/components/schemas/ReadyReport'
      responses:
        '200':
          description: The dispatch
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dispatch'
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: |-
            - `wrong_state`: the order's state does not allow it
            - `order_changed`: the order has changed since `if_version`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: '- `too_large`: the body is over this route''s limit'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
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
              $ref: '#/components/schemas/RiderAction'
      responses:
        '200':
          description: The dispatch
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dispatch'
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: |-
            - `rider_too_small`: the rider would have more on board than its `max_size`
            - `not_this_riders`: the order is not, or no longer, this rider's
            - `wrong_state`: the order's state does not allow it
            - `order_changed`: the order has changed since `if_version`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: '- `too_large`: the body is over this route''s limit'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/dispatches/{order_id}/arrive:
    post:
      tags:
      - dispatch
      summary: Report that the rider is at the order's next stop
      description: Its fixes say so too, once it has stopped within the fleet's `arrival_radius_m`.
      operationId: report_arrival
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
              $ref: '#/components/schemas/ArrivalReport'
      responses:
        '200':
          description: The dispatch
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dispatch'
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: |-
            - `not_this_riders`: the order is not, or no longer, this rider's
            - `wrong_state`: the order's state does not allow it
            - `order_changed`: the order has changed since `if_version`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: '- `too_large`: the body is over this route''s limit'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/dispatches/{order_id}/complete:
    post:
      tags:
      - dispatch
      summary: Report that the order has been delivered, which frees its rider
      description: Send any pictures that `proof_required` names first.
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
              $ref: '#/components/schemas/DeliveryReport'
      responses:
        '200':
          description: The dispatch
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dispatch'
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: |-
            - `not_this_riders`: the order is not, or no longer, this rider's
            - `wrong_state`: the order's state does not allow it
            - `already_done`: it had been done, and not with this `reason`, note or cash
            - `order_changed`: the order has changed since `if_version`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: '- `too_large`: the body is over this route''s limit'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: |-
            - `invalid`: a parameter or a field is wrong, and `errors` names it
            - `proof_missing`: the order needs the proof that `errors` names
            - `wrong_code`: the code is wrong, or its riders have no tries left
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/dispatches/{order_id}/fail:
    post:
      tags:
      - dispatch
      summary: Report that an order which was picked up cannot be delivered
      description: It is `returning` to its pickup, or has `failed` at once if the food is to be discarded.
      operationId: fail_order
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
              $ref: '#/components/schemas/FailureReport'
        required: true
      responses:
        '200':
          description: The dispatch
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dispatch'
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: |-
            - `not_this_riders`: the order is not, or no longer, this rider's
            - `wrong_state`: the order's state does not allow it
            - `already_done`: it had been done, and not with this `reason`, note or cash
            - `order_changed`: the order has changed since `if_version`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: '- `too_large`: the body is over this route''s limit'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/dispatches/{order_id}/return:
    post:
      tags:
      - dispatch
      summary: Report that a returning order is back at its pickup, which closes it as `failed`
      operationId: return_order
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
              $ref: '#/components/schemas/RiderAction'
      responses:
        '200':
          description: The dispatch
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dispatch'
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: |-
            - `not_this_riders`: the order is not, or no longer, this rider's
            - `wrong_state`: the order's state does not allow it
            - `order_changed`: the order has changed since `if_version`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: '- `too_large`: the body is over this route''s limit'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/dispatches/{order_id}/retry:
    post:
      tags:
      - dispatch
      summary: Send a returning order to its door again
      operationId: retry_order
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
              $ref: '#/components/schemas/StaffAction'
      responses:
        '200':
          description: The dispatch
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dispatch'
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: |-
            - `wrong_state`: the order's state does not allow it
            - `already_done`: it had been done, and not with this `reason`, note or cash
            - `order_changed`: the order has changed since `if_version`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: '- `too_large`: the body is over this route''s limit'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/dispatches/{order_id}/reopen:
    post:
      tags:
      - dispatch
      summary: Reopen an order within a day of its closing
      description: The report no longer counts it as it ended, and its link works again.
      operationId: reopen_order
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
              $ref: '#/components/schemas/Reopening'
      responses:
        '200':
          description: The dispatch
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dispatch'
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: |-
            - `rider_busy`: the rider holds an offer or an order
            - `rider_suspended`: the rider is suspended
            - `rider_too_small`: the rider would have more on board than its `max_size`
            - `wrong_state`: the order's state does not allow it
            - `already_done`: it had been done, and not with this `reason`, note or cash
            - `order_changed`: the order has changed since `if_version`
            - `too_late`: the order closed over a day ago
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: '- `too_large`: the body is over this route''s limit'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/dispatches/{order_id}/review:
    post:
      tags:
      - dispatch
      summary: Clear a closed order's `review`, or an open one's attention `press_refused`
      operationId: review_order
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
              $ref: '#/components/schemas/StaffAction'
      responses:
        '200':
          description: The dispatch
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dispatch'
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: |-
            - `wrong_state`: the order's state does not allow it
            - `already_done`: it had been done, and not with this `reason`, note or cash
            - `order_changed`: the order has changed since `if_version`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: '- `too_large`: the body is over this route''s limit'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/dispatches/{order_id}/refused_press:
    post:
      tags:
      - dispatch
      summary: Tell staff that a press which waited for a signal was refused
      description: |-
        For any rider who has had the order. It gets `press_refused`, in `attention` while it is open and in `review` once it
        has closed, until staff send `review`. Its state stays as it is.
      operationId: report_refused_press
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
              $ref: '#/components/schemas/RefusedPressReport'
        required: true
      responses:
        '204':
          description: Recorded
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: '- `too_large`: the body is over this route''s limit'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/dispatches/{order_id}/release:
    post:
      tags:
      - dispatch
      summary: Hand an order back before picking it up
      description: It searches again without this rider.
      operationId: release_order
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
              $ref: '#/components/schemas/ActionWithReason'
      responses:
        '200':
          description: The dispatch
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dispatch'
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: |-
            - `not_this_riders`: the order is not, or no longer, this rider's
            - `wrong_state`: the order's state does not allow it
            - `already_done`: it had been done, and not with this `reason`, note or cash
            - `order_changed`: the order has changed since `if_version`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: '- `too_large`: the body is over this route''s limit'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/dispatches/{order_id}/cancel:
    post:
      tags:
      - dispatch
      summary: Cancel an order, which frees its rider
      description: |-
        After pickup, the food stays with the rider. To have it brought back, use `fail` with the cause `cancelled`.
        A restaurant can cancel only until pickup.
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
              $ref: '#/components/schemas/ActionWithReason'
      responses:
        '200':
          description: The dispatch
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dispatch'
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: |-
            - `wrong_state`: the order's state does not allow it
            - `already_done`: it had been done, and not with this `reason`, note or cash
            - `order_changed`: the order has changed since `if_version`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: '- `too_large`: the body is over this route''s limit'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/dispatches/{order_id}/assign:
    post:
      tags:
      - dispatch
      summary: Give an order to a particular rider
      description: The rider may be one who passed, is unavailable or is offline. The order is taken from any other, as by `reassign`.
      operationId: assign_order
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
              $ref: '#/components/schemas/Assignment'
        required: true
      responses:
        '200':
          description: The dispatch
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dispatch'
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: |-
            - `rider_busy`: the rider holds an offer or an order
            - `rider_suspended`: the rider is suspended
            - `rider_too_small`: the rider would have more on board than its `max_size`
            - `wrong_state`: the order's state does not allow it
            - `already_done`: it had been done, and not with this `reason`, note or cash
            - `order_changed`: the order has changed since `if_version`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: '- `too_large`: the body is over this route''s limit'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/dispatches/{order_id}/reassign:
    post:
      tags:
      - dispatch
      summary: Take an order from the rider named, and search afresh without that rider
      description: 'After pickup, the next rider is searched for at the `handover`: where this one was last seen.'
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
              $ref: '#/components/schemas/Reassignment'
        required: true
      responses:
        '200':
          description: The dispatch
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dispatch'
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: |-
            - `not_this_riders`: the order is not, or no longer, this rider's
            - `wrong_state`: the order's state does not allow it
            - `already_done`: it had been done, and not with this `reason`, note or cash
            - `order_changed`: the order has changed since `if_version`
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: '- `too_large`: the body is over this route''s limit'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/webhooks:
    get:
      tags:
      - operations
      summary: List webhook destinations
      description: Each `--webhook` of the instance that answers, with its backlog, its oldest waiting event and its last error.
      operationId: list_webhooks
      responses:
        '200':
          description: The destinations
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/WebhookList'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/webhooks/resume:
    post:
      tags:
      - operations
      summary: Resume paused webhook destinations
      description: A destination that answers 410 is paused, and keeps its backlog. This sends each its backlog, and all that follows.
      operationId: resume_webhooks
      responses:
        '204':
          description: None is paused
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/admin/cache/purge:
    post:
      tags:
      - catalog
      summary: Put every cached restaurant, or every cached zone, out of date
      description: Bumps the namespace's version, and has every instance reload its lists from the database. No key is scanned or deleted.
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
                $ref: '#/components/schemas/Purged'
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: '- `too_large`: the body is over this route''s limit'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/riders:
    get:
      tags:
      - riders
      summary: List riders, offline ones included
      operationId: list_riders
      parameters:
      - name: fleet
        in: path
        required: true
        schema:
          type: string
          pattern: ^[a-z0-9_-]{1,64}$
        example: default
      - name: q
        in: query
        description: Any part of a rider's id, name or phone number, in any case and however a number is spaced.
        required: false
        schema:
          type: string
          maxLength: 200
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
                $ref: '#/components/schemas/Roster'
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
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
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: '- `rider_being_deleted`: the rider is being deleted'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: '- `too_large`: the body is over this route''s limit'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/dispatches/{order_id}/proof/photo:
    get:
      tags:
      - dispatch
      summary: Read the photo of a delivery
      operationId: get_photo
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
          description: The picture
          content:
            image/jpeg:
              schema:
                $ref: '#/components/schemas/PictureFile'
            image/png:
              schema:
                $ref: '#/components/schemas/PictureFile'
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    put:
      tags:
      - dispatch
      summary: Send the photo of a delivery
      description: A JPEG or a PNG of up to 1 MiB, from the order's rider. It replaces any that was sent before.
      operationId: put_photo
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
          image/jpeg:
            schema:
              $ref: '#/components/schemas/PictureFile'
          image/png:
            schema:
              $ref: '#/components/schemas/PictureFile'
        required: true
      responses:
        '200':
          description: The dispatch
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dispatch'
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: |-
            - `not_this_riders`: the order is not, or no longer, this rider's
            - `wrong_state`: the order's state does not allow it
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: '- `too_large`: the body is over this route''s limit'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/dispatches/{order_id}/proof/signature:
    get:
      tags:
      - dispatch
      summary: Read the customer's signature
      operationId: get_signature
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
          description: The picture
          content:
            image/jpeg:
              schema:
                $ref: '#/components/schemas/PictureFile'
            image/png:
              schema:
                $ref: '#/components/schemas/PictureFile'
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    put:
      tags:
      - dispatch
      summary: Send the customer's signature
      description: A JPEG or a PNG of up to 1 MiB, from the order's rider. It replaces any that was sent before.
      operationId: put_signature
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
          image/jpeg:
            schema:
              $ref: '#/components/schemas/PictureFile'
          image/png:
            schema:
              $ref: '#/components/schemas/PictureFile'
        required: true
      responses:
        '200':
          description: The dispatch
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dispatch'
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: |-
            - `not_this_riders`: the order is not, or no longer, this rider's
            - `wrong_state`: the order's state does not allow it
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: '- `too_large`: the body is over this route''s limit'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/riders/{id}/trail:
    get:
      tags:
      - record
      summary: Read where a rider has been
      operationId: get_rider_trail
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
      - name: since
        in: query
        description: Only fixes taken at or after this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: until
        in: query
        description: Only fixes taken before this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: format
        in: query
        description: '`json` unless given.'
        required: false
        schema:
          type: string
          enum:
          - json
          - geojson
          - gpx
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          default: 50000
          maximum: 50000
          minimum: 1
      - name: cursor
        in: query
        description: The `next_cursor` of the page before.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of the trail
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Trail'
            application/geo+json:
              schema:
                $ref: '#/components/schemas/TrailFeature'
            application/gpx+xml:
              schema:
                type: string
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/dispatches/{order_id}/trail:
    get:
      tags:
      - record
      summary: Read where an order's riders were while they held it
      operationId: get_order_trail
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
      - name: since
        in: query
        description: Only fixes taken at or after this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: until
        in: query
        description: Only fixes taken before this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: format
        in: query
        description: '`json` unless given.'
        required: false
        schema:
          type: string
          enum:
          - json
          - geojson
          - gpx
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          default: 50000
          maximum: 50000
          minimum: 1
      - name: cursor
        in: query
        description: The `next_cursor` of the page before.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of the trail
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Trail'
            application/geo+json:
              schema:
                $ref: '#/components/schemas/TrailFeature'
            application/gpx+xml:
              schema:
                type: string
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `deleting`: the fleet is being deleted
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/fleets/{fleet}/report:
    get:
      tags:
      - record
      summary: Add up a period's work by rider, restaurant or hour
      description: |-
        Work counts in the period in which it ended, so periods that meet count nothing twice. A rider's token gets that
        rider's row alone.
      operationId: get_report
      parameters:
      - name: fleet
        in: path
        required: true
        schema:
          type: string
          pattern: ^[a-z0-9_-]{1,64}$
        example: default
      - name: by
        in: query
        description: What each row is of. `rider` unless given.
        required: false
        schema:
          type: string
          enum:
          - rider
          - restaurant
          - hour
      - name: since
        in: query
        description: Only work that ended at or after this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: until
        in: query
        description: Only work that ended before this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: day
        in: query
        description: 'In place of `since` and `until`: a day in `tz`, such as 2027-03-28.'
        required: false
        schema:
          type: string
          format: date
      - name: tz
        in: query
        description: The time zone of `day` and of the hours, such as Europe/Lisbon. UTC unless given.
        required: false
        schema:
          type: string
      - name: format
        in: query
        description: '`json` unless given.'
        required: false
        schema:
          type: string
          enum:
          - json
          - csv
      - name: limit
        in: query
        description: Of riders or restaurants.
        required: false
        schema:
          type: integer
          default: 200000
          maximum: 200000
          minimum: 1
      - name: cursor
        in: query
        description: The `next_cursor` of the page before.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The rows
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/WorkReport'
            text/csv:
              schema:
                type: string
        '400':
          description: '- `unparsable`: the path or the body cannot be read'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: '- `not_found`: something that the request names does not exist'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '- `invalid`: a parameter or a field is wrong, and `errors` names it'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '500':
          description: |-
            - `internal`: a bug in Nearhand
            - `malformed_data`: another program has broken a stored row
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `overloaded`: too many such requests are under way
            - `timeout`: the request took too long, and may have taken effect
            - `redis_unavailable`: Redis cannot be reached
            - `redis_full`: Redis is out of memory
            - `rebuilding`: Redis is being refilled from the database
            - `database_unavailable`: the database cannot be reached
            - `upgrading`: orders from before an upgrade are still being indexed
            - `deleting`: the fleet is being deleted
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
        '503':
          description: |-
            Repeat the request after `Retry-After`.
            - `redis_unavailable`: Redis cannot be reached
            - `shutting_down`: this instance is shutting down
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
        '401':
          description: '- `unauthorized`: the token is missing, invalid, expired or revoked'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: '- `forbidden`: this token may not do this'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
components:
  schemas:
    ActionWithReason:
      type: object
      properties:
        rider_id:
          oneOf:
          - $ref: '#/components/schemas/RiderId'
            description: Implied by a rider's token. `cancel` needs none.
          - type: 'null'
        reason:
          type:
          - string
          - 'null'
          maxLength: 500
        offer_id:
          type:
          - string
          - 'null'
          description: 'With `accept` or `decline`: refuses the answer if another offer has taken this one''s place.'
        at:
          type:
          - string
          - 'null'
          format: date-time
          description: |-
            When the button was pressed, if that was with no signal. It is kept between the order's last change
            of state and now.
        if_version:
          type:
          - integer
          - 'null'
          format: int32
          description: |-
            Refuses the request if the order's state or rider has changed since this `version`, or a person has
            edited it.
          minimum: 0
      additionalProperties: false
      example:
        reason: Flat tyre
        rider_id: '42'
    Actor:
      type: object
      required:
      - role
      properties:
        role:
          type: string
          description: A token's role, or `system` for the matcher and the clock.
        name:
          type:
          - string
          - 'null'
          description: A rider's or a restaurant's id, or the name in a staff token.
    ArrivalReport:
      type: object
      properties:
        rider_id:
          oneOf:
          - $ref: '#/components/schemas/RiderId'
            description: Implied by a rider's token. `cancel` needs none.
          - type: 'null'
        stop:
          oneOf:
          - $ref: '#/components/schemas/StopAction'
            description: The order's next unless given. Give it, so that a late repeat cannot count for the stop after.
          - type: 'null'
        at:
          type:
          - string
          - 'null'
          format: date-time
          description: |-
            When the button was pressed, if that was with no signal. It is kept between the order's last change
            of state and now.
        if_version:
          type:
          - integer
          - 'null'
          format: int32
          description: |-
            Refuses the request if the order's state or rider has changed since this `version`, or a person has
            edited it.
          minimum: 0
      additionalProperties: false
      example:
        stop: pickup
    Assignment:
      type: object
      required:
      - rider_id
      properties:
        rider_id:
          $ref: '#/components/schemas/RiderId'
        ask:
          type:
          - boolean
          - 'null'
          description: Makes it an offer, which the rider may decline.
        remake:
          type:
          - boolean
          - 'null'
          description: 'After pickup: sends this rider to the pickup, and not to where the last was seen.'
        reason:
          type:
          - string
          - 'null'
          maxLength: 500
        if_version:
          type:
          - integer
          - 'null'
          format: int32
          description: |-
            Refuses the request if the order's state or rider has changed since this `version`, or a person has
            edited it.
          minimum: 0
      additionalProperties: false
      example:
        rider_id: '42'
    Attention:
      type: string
      description: What needs a person.
      enum:
      - rider_offline
      - no_rider
      - late
      - late_dropoff
      - outside_delivery_zones
      - code_locked
      - press_refused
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
      example:
        locations:
        - lat: 37.5665
          lon: 126.978
          rider_id: '42'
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
    CashChange:
      type: object
      properties:
        from:
          type:
          - integer
          - 'null'
          format: int64
        to:
          type:
          - integer
          - 'null'
          format: int64
    ChosenStatus:
      type: string
      description: The status that a rider or a dispatcher can set.
      enum:
      - available
      - unavailable
    Currency:
      type: string
      description: A code of ISO 4217, such as `EUR`.
      pattern: ^[A-Za-z]{3}$
    CustomerLink:
      type: object
      required:
      - path
      - token
      properties:
        path:
          type: string
          description: The customer's page. Put the service's public address before it.
        token:
          type: string
          description: For `GET /v1/follow`, if you show the order in a page of your own.
    DeliveryReport:
      type: object
      properties:
        rider_id:
          oneOf:
          - $ref: '#/components/schemas/RiderId'
            description: Implied by a rider's token. `cancel` needs none.
          - type: 'null'
        code:
          oneOf:
          - $ref: '#/components/schemas/DoorCode'
            description: What the customer told the rider.
          - type: 'null'
        note:
          type:
          - string
          - 'null'
          description: For staff.
          maxLength: 500
        cash_collected:
          type:
          - integer
          - 'null'
          format: int64
          description: In whole minor units.
          maximum: 1000000000000
          minimum: 0
        reason:
          type:
          - string
          - 'null'
          description: With one, staff can complete an order without its proof.
          maxLength: 500
        position:
          oneOf:
          - $ref: '#/components/schemas/Position'
            description: Where the phone was when the button was pressed. Otherwise the rider's fixes say.
          - type: 'null'
        at:
          type:
          - string
          - 'null'
          format: date-time
          description: |-
            When the button was pressed, if that was with no signal. It is kept between the order's last change
            of state and now.
        if_version:
          type:
          - integer
          - 'null'
          format: int32
          description: |-
            Refuses the request if the order's state or rider has changed since this `version`, or a person has
            edited it.
          minimum: 0
      additionalProperties: false
      example:
        note: Left with the porter
        rider_id: '42'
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
    DestinationStatus:
      type: object
      required:
      - id
      - url
      - backlog
      properties:
        id:
          type: string
          description: As logs name it.
        url:
          type: string
          description: Without its credentials and query.
        fleet:
          oneOf:
          - $ref: '#/components/schemas/FleetId'
            description: Null if it is sent every fleet's events.
          - type: 'null'
        paused_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When it answered 410, if it has not been resumed since. It is sent nothing meanwhile.
        backlog:
          type: integer
          format: int64
          description: Order events that it has yet to accept. Counting stops at 500,000 for each fleet.
          minimum: 0
        oldest_waiting:
          oneOf:
          - $ref: '#/components/schemas/WaitingEvent'
          - type: 'null'
        last_error:
          oneOf:
          - $ref: '#/components/schemas/LastError'
            description: It stays after the destination has recovered.
          - type: 'null'
    Dispatch:
      type: object
      required:
      - order_id
      - state
      - version
      - pickup
      - priority
      - radius_m
      - tags
      - auto_accept
      - created_at
      - updated_at
      - search_expires_at
      - attention
      - proof_required
      - pictures
      - on_failure
      properties:
        order_id:
          $ref: '#/components/schemas/OrderId'
        state:
          $ref: '#/components/schemas/State'
        version:
          type: integer
          format: int32
          description: Rises with each of its events. Send it back as `if_version`.
          minimum: 0
        rider_id:
          oneOf:
          - $ref: '#/components/schemas/RiderId'
            description: Who holds it, or held it when it closed. Null for a restaurant.
          - type: 'null'
        rider_name:
          type:
          - string
          - 'null'
          description: For a restaurant, once a rider who has a `name` has accepted.
        offer_expires_at:
          type:
          - string
          - 'null'
          format: date-time
        offer_id:
          type:
          - string
          - 'null'
          description: While it is offered. Orders offered together share it, and answering one answers all.
        distance_m:
          type:
          - number
          - 'null'
          format: double
          description: How far the rider was from the pickup, or the handover, when it was chosen.
        pickup:
          $ref: '#/components/schemas/Position'
          description: The restaurant's position, if one was named.
        restaurant_id:
          oneOf:
          - $ref: '#/components/schemas/RestaurantId'
          - type: 'null'
        restaurant_name:
          type:
          - string
          - 'null'
        restaurant_address:
          type:
          - string
          - 'null'
        restaurant_phone:
          type:
          - string
          - 'null'
        dropoff:
          oneOf:
          - $ref: '#/components/schemas/Position'
          - type: 'null'
        delivery_m:
          type:
          - number
          - 'null'
          format: double
          description: From the pickup to the drop-off, by road where there are roads.
        ready_at:
          type:
          - string
          - 'null'
          format: date-time
        food_ready:
          type: boolean
          description: The kitchen has said that the food is ready.
        remake:
          type: boolean
          description: What a rider picked up has been given up on, so the kitchen makes it again. For its restaurant.
        deliver_after:
          type:
          - string
          - 'null'
          format: date-time
        deliver_by:
          type:
          - string
          - 'null'
          format: date-time
        priority:
          $ref: '#/components/schemas/Priority'
        size:
          type:
          - integer
          - 'null'
          format: int32
          minimum: 0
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
        solo:
          type: boolean
          description: It shares no trip.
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
        assigned_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When its rider accepted it, or was given it.
        picked_up_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When it left the pickup, with this rider or an earlier one.
        closed_at:
          type:
          - string
          - 'null'
          format: date-time
        ridden_m:
          type:
          - integer
          - 'null'
          format: int64
          description: How far its riders have ridden with it, from its trail. In `GET` alone; a list has it once a rider has finished.
        pickup_eta:
          type:
          - string
          - 'null'
          format: date-time
          description: From where its rider is now. Null while that is offline, and in the copy that comes with a rider or a ping.
        dropoff_eta:
          type:
          - string
          - 'null'
          format: date-time
        attention:
          type: array
          items:
            $ref: '#/components/schemas/Attention'
          description: What needs a person.
        handover:
          oneOf:
          - $ref: '#/components/schemas/Handover'
            description: Where to collect it, in place of `pickup`, once it has been taken from a rider who had picked it up.
          - type: 'null'
        waiting:
          oneOf:
          - $ref: '#/components/schemas/Waiting'
            description: Why it is searching. For staff.
          - type: 'null'
        shortage:
          oneOf:
          - $ref: '#/components/schemas/Shortage'
            description: Why it has found nobody, while that is so. For staff.
          - type: 'null'
        passed:
          type: array
          items:
            $ref: '#/components/schemas/Pass'
          description: Riders who have had it. For staff.
        cancel_reason:
          type:
          - string
          - 'null'
          description: The `reason` that it was cancelled with. For staff.
        proof_required:
          type: array
          items:
            $ref: '#/components/schemas/ProofKind'
          description: What its rider must give to complete it.
        code:
          oneOf:
          - $ref: '#/components/schemas/DoorCode'
            description: What the customer tells the rider, if a code is required. For staff and its restaurant.
          - type: 'null'
        code_tries_left:
          type:
          - integer
          - 'null'
          description: Null unless a code is required. At 0 only staff can complete it.
          minimum: 0
        pictures:
          type: array
          items:
            $ref: '#/components/schemas/PictureKind'
          description: Those that its rider has sent.
        cash_due:
          type:
          - integer
          - 'null'
          format: int64
          description: In minor units of `currency`.
        cash_collected:
          type:
          - integer
          - 'null'
          format: int64
        currency:
          oneOf:
          - $ref: '#/components/schemas/Currency'
            description: The fleet's, if cash is due.
          - type: 'null'
        on_failure:
          $ref: '#/components/schemas/OnFailure'
        arrived_at_pickup:
          type:
          - string
          - 'null'
          format: date-time
          description: When its rider stopped where it collects the order.
        arrived_at_dropoff:
          type:
          - string
          - 'null'
          format: date-time
        arrived_at_return:
          type:
          - string
          - 'null'
          format: date-time
        failure:
          oneOf:
          - $ref: '#/components/schemas/Failure'
            description: Why it is going back, or went back.
          - type: 'null'
        proof:
          oneOf:
          - $ref: '#/components/schemas/Proof'
            description: Once it has been completed, or has failed.
          - type: 'null'
        review:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/ReviewReason'
          description: Why it still needs a person, though it has closed. For staff.
        details:
          type:
          - object
          - 'null'
          description: |-
            For staff and its restaurant, and for its rider from acceptance until it closes.
            Never in the copy that comes with a rider or a ping.
          additionalProperties: {}
          propertyNames:
            type: string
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
    DoorCode:
      type: string
      description: Four digits, as text.
      pattern: ^[0-9]{4}$
    Edited:
      type: object
      description: The fields that an edit changed. It is as personal as `details`, so only the timeline has it.
      properties:
        pickup:
          oneOf:
          - $ref: '#/components/schemas/PlaceChange'
          - type: 'null'
        dropoff:
          oneOf:
          - $ref: '#/components/schemas/PlaceChange'
          - type: 'null'
        ready_at:
          oneOf:
          - $ref: '#/components/schemas/TimeChange'
          - type: 'null'
        deliver_after:
          oneOf:
          - $ref: '#/components/schemas/TimeChange'
          - type: 'null'
        deliver_by:
          oneOf:
          - $ref: '#/components/schemas/TimeChange'
          - type: 'null'
        priority:
          oneOf:
          - $ref: '#/components/schemas/PriorityChange'
          - type: 'null'
        size:
          oneOf:
          - $ref: '#/components/schemas/SizeChange'
          - type: 'null'
        radius_m:
          oneOf:
          - $ref: '#/components/schemas/MetresChange'
          - type: 'null'
        vehicle:
          oneOf:
          - $ref: '#/components/schemas/TagChange'
          - type: 'null'
        tags:
          oneOf:
          - $ref: '#/components/schemas/TagsChange'
          - type: 'null'
        proof_required:
          oneOf:
          - $ref: '#/components/schemas/ProofChange'
          - type: 'null'
        cash_due:
          oneOf:
          - $ref: '#/components/schemas/CashChange'
          - type: 'null'
        on_failure:
          oneOf:
          - $ref: '#/components/schemas/OnFailureChange'
          - type: 'null'
        details:
          type:
          - object
          - 'null'
          description: The whole object, as `from` and `to`.
          additionalProperties: {}
          propertyNames:
            type: string
    Event:
      oneOf:
      - $ref: '#/components/schemas/OrderEvent'
      - $ref: '#/components/schemas/RiderEvent'
      - $ref: '#/components/schemas/ZoneEvent'
      - $ref: '#/components/schemas/StreamEvent'
      description: 'The `data` of one server-sent event. Ignore a `type` that you do not know: later releases add them.'
    Failure:
      type: object
      description: Why an order could not be delivered.
      required:
      - cause
      - at
      properties:
        cause:
          $ref: '#/components/schemas/FailureCause'
        at:
          type: string
          format: date-time
        reason:
          type:
          - string
          - 'null'
          description: The `reason` in the request. For staff.
        distance_m:
          type:
          - number
          - 'null'
          format: double
          description: How far the rider was from the drop-off then.
    FailureCause:
      type: string
      enum:
      - nobody_there
      - refused
      - wrong_address
      - damaged
      - cancelled
      - other
    FailureReport:
      type: object
      required:
      - cause
      properties:
        rider_id:
          oneOf:
          - $ref: '#/components/schemas/RiderId'
            description: Implied by a rider's token. `cancel` needs none.
          - type: 'null'
        cause:
          $ref: '#/components/schemas/FailureCause'
        on_failure:
          oneOf:
          - $ref: '#/components/schemas/OnFailure'
            description: The order's unless given.
          - type: 'null'
        reason:
          type:
          - string
          - 'null'
          maxLength: 500
        position:
          oneOf:
          - $ref: '#/components/schemas/Position'
            description: Where the phone was when the button was pressed. Otherwise the rider's fixes say.
          - type: 'null'
        at:
          type:
          - string
          - 'null'
          format: date-time
          description: |-
            When the button was pressed, if that was with no signal. It is kept between the order's last change
            of state and now.
        if_version:
          type:
          - integer
          - 'null'
          format: int32
          description: |-
            Refuses the request if the order's state or rider has changed since this `version`, or a person has
            edited it.
          minimum: 0
      additionalProperties: false
      example:
        cause: nobody_there
        reason: Rang three times
    Fallback:
      type: string
      description: Why something was timed by straight line.
      enum:
      - no_roads
      - off_map
      - no_route
      - osrm_unavailable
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
        mock:
          type: boolean
          description: There, and true, if the phone says that an app made the position up.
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
    FleetTerms:
      type: object
      description: The settings that whoever places an order must know.
      required:
      - proof_required
      - address_search
      properties:
        currency:
          oneOf:
          - $ref: '#/components/schemas/Currency'
            description: What `cash_due` is in.
          - type: 'null'
        proof_required:
          type: array
          items:
            $ref: '#/components/schemas/ProofKind'
          description: For an order that gives none of its own.
        address_search:
          type: boolean
          description: Whether the service has an extract for `GET /v1/places` to search.
    FoundPlace:
      type: object
      required:
      - label
      - kind
      - lat
      - lon
      properties:
        label:
          type: string
          example: 12 High Street, Leeds
        kind:
          $ref: '#/components/schemas/PlaceKind'
          description: '`street` if the query has no house number, or one that the map lacks.'
        lat:
          type: number
          format: double
        lon:
          type: number
          format: double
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
    GeoJsonArea:
      oneOf:
      - type: object
        title: Polygon
        required:
        - coordinates
        - type
        properties:
          coordinates:
            type: array
            items:
              type: array
              items:
                type: array
                items:
                  type: number
                  format: double
          type:
            type: string
            enum:
            - Polygon
      - type: object
        title: MultiPolygon
        required:
        - coordinates
        - type
        properties:
          coordinates:
            type: array
            items:
              type: array
              items:
                type: array
                items:
                  type: array
                  items:
                    type: number
                    format: double
          type:
            type: string
            enum:
            - MultiPolygon
      description: A polygon is its outer ring and then its holes. Each position is longitude, then latitude.
    GeoJsonPoint:
      oneOf:
      - type: object
        required:
        - coordinates
        - type
        properties:
          coordinates:
            type: array
            items:
              type: number
              format: double
          type:
            type: string
            enum:
            - Point
      description: Longitude, then latitude.
    GeolocationCoords:
      type: object
      required:
      - latitude
      - longitude
      properties:
        latitude:
          type: number
          format: double
        longitude:
          type: number
          format: double
        accuracy:
          type:
          - number
          - 'null'
          format: double
          description: In metres.
        speed:
          type:
          - number
          - 'null'
          format: double
          description: In metres a second.
        heading:
          type:
          - number
          - 'null'
          format: double
          description: In degrees.
    GeolocationMessage:
      type: object
      description: The locations may also be the whole body, or be under another key. Other fields are ignored.
      required:
      - location
      properties:
        location:
          $ref: '#/components/schemas/GeolocationRecords'
      example:
        location:
          coords:
            accuracy: 8
            latitude: 37.5665
            longitude: 126.978
    GeolocationRecord:
      type: object
      required:
      - coords
      properties:
        coords:
          $ref: '#/components/schemas/GeolocationCoords'
        timestamp:
          type:
          - string
          - 'null'
          format: date-time
        mock:
          type:
          - boolean
          - 'null'
    GeolocationRecords:
      oneOf:
      - $ref: '#/components/schemas/GeolocationRecord'
      - type: array
        items:
          $ref: '#/components/schemas/GeolocationRecord'
    Handover:
      type: object
      required:
      - lat
      - lon
      properties:
        lat:
          type: number
          format: double
        lon:
          type: number
          format: double
        from_rider_id:
          oneOf:
          - $ref: '#/components/schemas/RiderId'
            description: For staff.
          - type: 'null'
    Health:
      type: object
      required:
      - status
      properties:
        status:
          type: string
          description: Always `ok`.
    HourFigures:
      allOf:
      - $ref: '#/components/schemas/OrderFigures'
      - type: object
        required:
        - hour
        - placed
        properties:
          hour:
            type: string
            format: date-time
            description: When it began, with the zone's offset then.
          placed:
            type: integer
            format: int64
            description: Orders that were placed in it, whatever became of them.
          riders_online:
            type:
            - number
            - 'null'
            format: double
            description: The mean number who were available or busy. It is null, as the rest are, if the service was not running.
          riders_busy:
            type:
            - number
            - 'null'
            format: double
          orders_waiting:
            type:
            - number
            - 'null'
            format: double
            description: The mean number that needed a rider, and that none had accepted.
          most_riders_online:
            type:
            - integer
            - 'null'
            format: int64
          most_orders_waiting:
            type:
            - integer
            - 'null'
            format: int64
    Job:
      type: object
      description: |-
        Enough for a phone to show an order without asking for more. It comes with an order that is new to its rider, and
        with `dispatch.updated`.
      properties:
        offer_expires_at:
          type:
          - string
          - 'null'
          format: date-time
        offer_id:
          type:
          - string
          - 'null'
          description: Orders offered together share it.
        restaurant_name:
          type:
          - string
          - 'null'
        pickup:
          $ref: '#/components/schemas/Position'
        handover:
          oneOf:
          - $ref: '#/components/schemas/Handover'
            description: Where to collect it, in place of `pickup`.
          - type: 'null'
        dropoff:
          oneOf:
          - $ref: '#/components/schemas/Position'
          - type: 'null'
        distance_m:
          type:
          - number
          - 'null'
          format: double
          description: From the rider to where it collects the order.
        ready_at:
          type:
          - string
          - 'null'
          format: date-time
        deliver_after:
          type:
          - string
          - 'null'
          format: date-time
        deliver_by:
          type:
          - string
          - 'null'
          format: date-time
    LastError:
      type: object
      required:
      - message
      - at
      properties:
        message:
          type: string
        at:
          type: string
          format: date-time
    LastPosition:
      type: object
      description: A rider's last fix.
      required:
      - lat
      - lon
      - at
      properties:
        lat:
          type: number
          format: double
        lon:
          type: number
          format: double
        at:
          type: string
          format: date-time
    LineString:
      type: object
      description: GeoJSON.
      required:
      - type
      - coordinates
      properties:
        type:
          type: string
          example: LineString
        coordinates:
          type: array
          items:
            type: array
            items:
              type: number
              format: double
          description: Pairs of longitude and latitude.
    LinkRequest:
      type: object
      properties:
        replace:
          type:
          - boolean
          - 'null'
          description: Ends the old link, and changes the order's `code`. Send `if_version` with it, so that a repeat does neither again.
        if_version:
          type:
          - integer
          - 'null'
          format: int32
          description: |-
            Refuses the request if the order's state or rider has changed since this `version`, or a person has
            edited it.
          minimum: 0
      additionalProperties: false
      example: {}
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
      description: |-
        One fix. A browser's `{coords, timestamp}`, and the field names of Android's `Location` and iOS's `CLLocation`, are
        accepted too. A reading that is negative or out of range is unknown, and other fields are ignored.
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
          maximum: 85.05112878
          minimum: -85.05112878
        lon:
          type: number
          format: double
          maximum: 180
          minimum: -180
        recorded_at:
          oneOf:
          - $ref: '#/components/schemas/PhoneTime'
            description: When the fix was taken, by the phone's clock. A missing or future time counts as the moment of arrival.
          - type: 'null'
        sent_at:
          oneOf:
          - $ref: '#/components/schemas/PhoneTime'
            description: When the request was sent, by the same clock. It corrects that clock's error.
          - type: 'null'
        accuracy_m:
          type:
          - number
          - 'null'
          format: double
        speed_mps:
          type:
          - number
          - 'null'
          format: double
        heading_deg:
          type:
          - number
          - 'null'
          format: double
        mock:
          type:
          - boolean
          - 'null'
          description: Whether the phone says that the position is faked.
      example:
        accuracy_m: 8
        lat: 37.5665
        lon: 126.978
    LocationReceipt:
      type: object
      required:
      - outcome
      properties:
        outcome:
          type: string
          description: '`applied`; `superseded` by a newer fix; `too_old` to show that the rider is live; or `too_coarse` to move it.'
        stops:
          type: array
          items:
            $ref: '#/components/schemas/Stop'
          description: Where the rider has yet to go, in riding order.
        dispatch:
          oneOf:
          - $ref: '#/components/schemas/Dispatch'
            description: Its offer if it has one, and else the order of its next stop.
          - type: 'null'
    Log:
      type: object
      required:
      - events
      - cursor
      properties:
        events:
          type: array
          items:
            $ref: '#/components/schemas/LogEvent'
          description: In the order in which they were committed. Fewer than `limit` means that there are no more for now.
        cursor:
          type: string
          description: What to pass as `after` next.
    LogEvent:
      allOf:
      - $ref: '#/components/schemas/OrderChange'
        description: As it was written, with the fields that have columns put back.
      - type: object
        required:
        - type
        - at
        - actor
        properties:
          type:
            type: string
            description: '`dispatch.` and then a state, or what else happened, such as `arrived`.'
          at:
            type: string
            format: date-time
          actor:
            $ref: '#/components/schemas/Actor'
          position:
            oneOf:
            - $ref: '#/components/schemas/Position'
              description: Where its rider was, if that was known.
            - type: 'null'
          given_reason:
            type:
            - string
            - 'null'
            description: The `reason` in the request, if it had one.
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
        bbox:
          oneOf:
          - $ref: '#/components/schemas/BoundingBox'
            description: Around the roads and addresses of the extracts. Without any it is null, and `/v1/places` cannot be used.
          - type: 'null'
        main_bbox:
          oneOf:
          - $ref: '#/components/schemas/BoundingBox'
            description: Around their largest built-up part, which is where to open a map.
          - type: 'null'
    MapStreet:
      type: object
      required:
      - class
      - points
      properties:
        class:
          $ref: '#/components/schemas/RoadClass'
        points:
          type: array
          items:
            type: array
            items:
              type: number
              format: double
          description: Pairs of longitude and latitude.
    Measure:
      type: string
      enum:
      - line
      - road
    MetresChange:
      type: object
      required:
      - from
      - to
      properties:
        from:
          type: number
          format: double
        to:
          type: number
          format: double
    Namespace:
      type: string
      enum:
      - restaurants
      - zones
    NearRider:
      allOf:
      - $ref: '#/components/schemas/FoundRider'
      - type: object
        properties:
          eta_s:
            type:
            - number
            - 'null'
            format: double
            description: The time to ride to the point. There when the order is by road, as are the next two.
          road_m:
            type:
            - number
            - 'null'
            format: double
          timed_by:
            oneOf:
            - $ref: '#/components/schemas/Measure'
              description: '`line` for a rider who is off the map.'
            - type: 'null'
    Nearest:
      type: object
      required:
      - riders
      properties:
        riders:
          type: array
          items:
            $ref: '#/components/schemas/NearRider'
          description: Nearest first, or quickest first.
        ordered_by:
          oneOf:
          - $ref: '#/components/schemas/Measure'
            description: There with `by=road`.
          - type: 'null'
        reason:
          oneOf:
          - $ref: '#/components/schemas/Fallback'
            description: Why `by=road` was answered by straight line.
          - type: 'null'
        truncated:
          type: boolean
          description: There, and true, if a rider beyond the 10,000 nearest could have been quicker.
    News:
      type: object
      description: Something that staff or the service did to an order that the rider had.
      required:
      - kind
      - order_id
      - at
      properties:
        kind:
          $ref: '#/components/schemas/NewsKind'
        order_id:
          $ref: '#/components/schemas/OrderId'
        at:
          type: string
          format: date-time
    NewsKind:
      type: string
      description: |-
        `missed` and `withdrawn` are of an offer. `ready` is of the food. `offline`: `release_after_s` ran out. `completed` and
        `failed`: by staff.
      enum:
      - offered
      - missed
      - withdrawn
      - given
      - changed
      - ready
      - turned_back
      - cancelled
      - reassigned
      - offline
      - completed
      - failed
    OnFailure:
      type: string
      description: What becomes of the food of a delivery that fails.
      enum:
      - return
      - discard
    OnFailureChange:
      type: object
      required:
      - from
      - to
      properties:
        from:
          $ref: '#/components/schemas/OnFailure'
        to:
          $ref: '#/components/schemas/OnFailure'
    OrderChange:
      allOf:
      - type: object
        properties:
          offer_expires_at:
            type:
            - string
            - 'null'
            format: date-time
          offer_id:
            type:
            - string
            - 'null'
            description: Orders offered together share it.
          restaurant_name:
            type:
            - string
            - 'null'
          pickup:
            $ref: '#/components/schemas/Position'
          handover:
            oneOf:
            - $ref: '#/components/schemas/Handover'
              description: Where to collect it, in place of `pickup`.
            - type: 'null'
          dropoff:
            oneOf:
            - $ref: '#/components/schemas/Position'
            - type: 'null'
          distance_m:
            type:
            - number
            - 'null'
            format: double
            description: From the rider to where it collects the order.
          ready_at:
            type:
            - string
            - 'null'
            format: date-time
          deliver_after:
            type:
            - string
            - 'null'
            format: date-time
          deliver_by:
            type:
            - string
            - 'null'
            format: date-time
      - type: object
        required:
        - id
        - order_id
        - version
        properties:
          id:
            type: string
            description: The event's place in the log. It is never used again.
          order_id:
            $ref: '#/components/schemas/OrderId'
          version:
            type: integer
            format: int32
            description: Rises by one with each of the order's events, and leaps after a restore from a backup.
            minimum: 0
          restaurant_id:
            oneOf:
            - $ref: '#/components/schemas/RestaurantId'
              description: If the order is from one.
            - type: 'null'
          rider_id:
            oneOf:
            - $ref: '#/components/schemas/RiderId'
              description: Who holds the order.
            - type: 'null'
          previous_rider_id:
            oneOf:
            - $ref: '#/components/schemas/RiderId'
              description: Who has just lost it.
            - type: 'null'
          reason:
            oneOf:
            - $ref: '#/components/schemas/PassReason'
              description: Why that rider lost it.
            - type: 'null'
          attention:
            type:
            - array
            - 'null'
            items:
              $ref: '#/components/schemas/Attention'
            description: 'In `dispatch.attention`: the whole list, which is empty once all is well.'
          stop:
            oneOf:
            - $ref: '#/components/schemas/StopAction'
              description: 'In `dispatch.arrived`: where.'
            - type: 'null'
          press:
            oneOf:
            - $ref: '#/components/schemas/RefusedPress'
              description: In `dispatch.press_refused`.
            - type: 'null'
          picture:
            oneOf:
            - $ref: '#/components/schemas/PictureKind'
              description: 'In `dispatch.picture_added`: which.'
            - type: 'null'
          cause:
            oneOf:
            - $ref: '#/components/schemas/FailureCause'
              description: 'In `dispatch.returning` and `dispatch.failed`: why it could not be delivered.'
            - type: 'null'
          cash_collected:
            type:
            - integer
            - 'null'
            format: int64
            description: In `dispatch.completed`, if the rider collected any.
          review:
            type:
            - array
            - 'null'
            items:
              $ref: '#/components/schemas/ReviewReason'
            description: In the event that closes an order, if it still needs a person.
    OrderEvent:
      allOf:
      - $ref: '#/components/schemas/OrderChange'
      - type: object
        required:
        - type
        - at
        properties:
          type:
            type: string
            enum:
            - dispatch.searching
            - dispatch.offered
            - dispatch.assigned
            - dispatch.picked_up
            - dispatch.returning
            - dispatch.completed
            - dispatch.cancelled
            - dispatch.expired
            - dispatch.failed
            - dispatch.updated
            - dispatch.attention
            - dispatch.arrived
            - dispatch.picture_added
            - dispatch.link_replaced
            - dispatch.press_refused
            - dispatch.reopened
            - dispatch.reviewed
          at:
            type: string
            format: date-time
      description: An order has entered a state, or something else has happened to it.
    OrderFigures:
      type: object
      description: Sums over the orders that closed.
      required:
      - completed
      - failed
      - cancelled
      - expired
      - on_time
      - late
      - cash_collected
      - delivery_m
      - delivery_s
      - within_15_min
      - within_30_min
      - within_45_min
      - within_60_min
      - waits
      - wait_s
      properties:
        completed:
          type: integer
          format: int64
        failed:
          type: integer
          format: int64
        cancelled:
          type: integer
          format: int64
        expired:
          type: integer
          format: int64
        on_time:
          type: integer
          format: int64
          description: Completed by their `deliver_by`.
        late:
          type: integer
          format: int64
          description: Completed after it.
        cash_collected:
          type: integer
          format: int64
          description: In minor units.
        delivery_m:
          type: integer
          format: int64
          description: From pickup to door, of those that were completed.
        delivery_s:
          type: integer
          format: int64
          description: From being placed to being completed. An order with a `deliver_after` counts from its pickup.
        within_15_min:
          type: integer
          format: int64
          description: Those whose `delivery_s` was at most 15 minutes.
        within_30_min:
          type: integer
          format: int64
        within_45_min:
          type: integer
          format: int64
        within_60_min:
          type: integer
          format: int64
        waits:
          type: integer
          format: int64
          description: Those whose rider was seen to arrive at the pickup, and collected them.
        wait_s:
          type: integer
          format: int64
          description: From those arrivals to those pickups.
    OrderId:
      type: string
      description: An order within its fleet, spelt like a rider's id.
    OrderMap:
      type: object
      required:
      - streets
      - route
      properties:
        streets:
          type: array
          items:
            $ref: '#/components/schemas/MapStreet'
          description: The most important first. There are none without `serve --roads`, and a long ride leaves out the lesser classes.
        route:
          type: array
          items:
            type: array
            items:
              type: number
              format: double
          description: From the pickup to the drop-off, as pairs of longitude and latitude. Empty if the roads give none.
        attribution:
          type:
          - string
          - 'null'
          description: The credit that must be shown wherever they are drawn, if any.
    OrderPatch:
      type: object
      description: A field that is left out keeps its value, and `null` takes it away.
      properties:
        pickup:
          $ref: '#/components/schemas/Position'
          description: Only until it is picked up.
        dropoff:
          oneOf:
          - $ref: '#/components/schemas/Position'
          - type: 'null'
        ready_at:
          type:
          - string
          - 'null'
          format: date-time
        deliver_after:
          type:
          - string
          - 'null'
          format: date-time
        deliver_by:
          type:
          - string
          - 'null'
          format: date-time
        priority:
          $ref: '#/components/schemas/Priority'
        size:
          type:
          - integer
          - 'null'
          format: int32
          maximum: 1000000000
          minimum: 0
        radius_m:
          type: number
          format: double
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
          description: Replaces them all.
          maxItems: 32
        details:
          type:
          - object
          - 'null'
          description: Replaces the whole object.
          additionalProperties: {}
          propertyNames:
            type: string
        proof_required:
          type: array
          items:
            $ref: '#/components/schemas/ProofKind'
          description: Replaces them all.
          maxItems: 3
        cash_due:
          type:
          - integer
          - 'null'
          format: int64
          maximum: 1000000000000
          minimum: 0
        on_failure:
          $ref: '#/components/schemas/OnFailure'
        if_version:
          type:
          - integer
          - 'null'
          format: int32
          description: Refuses the edit if the order's state or rider has changed since this `version`, or a person has edited it.
          minimum: 0
      additionalProperties: false
      example:
        dropoff:
          lat: 37.58
          lon: 127.0
    OrderRequest:
      type: object
      description: Give either `pickup` or `restaurant_id`. A restaurant's token implies the second.
      properties:
        pickup:
          oneOf:
          - $ref: '#/components/schemas/Position'
          - type: 'null'
        restaurant_id:
          oneOf:
          - $ref: '#/components/schemas/RestaurantId'
            description: It must be open, unless the order is for over an hour from now.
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
        deliver_after:
          type:
          - string
          - 'null'
          format: date-time
          description: Its rider is asked so as to reach the door no sooner than this.
        deliver_by:
          type:
          - string
          - 'null'
          format: date-time
          description: The matcher works to this, and the order gets the attention `late_dropoff` once it is expected to miss it.
        priority:
          oneOf:
          - $ref: '#/components/schemas/Priority'
            description: '`normal` unless given.'
          - type: 'null'
        size:
          type:
          - integer
          - 'null'
          format: int32
          description: In units of your choosing. No rider has more on board than its `max_size`.
          maximum: 1000000000
          minimum: 0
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
        solo:
          type:
          - boolean
          - 'null'
          description: Keeps it off any trip with other orders, as having no `dropoff` does.
        rider_id:
          oneOf:
          - $ref: '#/components/schemas/RiderId'
            description: 'Who is to have it, as with `assign`: an offer, unless `auto_accept`.'
          - type: 'null'
        details:
          type:
          - object
          - 'null'
          description: Up to 4 KiB, for addresses, phone numbers and notes. Shown to staff, and to its rider once that has accepted.
          additionalProperties: {}
          propertyNames:
            type: string
        proof_required:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/ProofKind'
          description: What its rider must give to complete it. The fleet's unless given.
          maxItems: 3
        cash_due:
          type:
          - integer
          - 'null'
          format: int64
          description: What its rider collects, in whole minor units of the fleet's `currency`.
          maximum: 1000000000000
          minimum: 0
        on_failure:
          oneOf:
          - $ref: '#/components/schemas/OnFailure'
            description: What becomes of the food if it cannot be delivered. `return` unless given.
          - type: 'null'
      additionalProperties: false
      example:
        pickup:
          lat: 37.5665
          lon: 126.978
    OwnTracksMessage:
      type: object
      description: Other fields are ignored.
      required:
      - _type
      properties:
        _type:
          type: string
          description: Only a `location` is used.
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
        tst:
          type:
          - integer
          - 'null'
          format: int64
          description: When the fix was taken, in seconds since 1970.
        created_at:
          type:
          - integer
          - 'null'
          format: int64
          description: When the message was made, which is later if the phone is repeating its last fix.
        acc:
          type:
          - number
          - 'null'
          format: double
          description: The accuracy, in metres.
        vel:
          type:
          - number
          - 'null'
          format: double
          description: The speed, in km/h.
        cog:
          type:
          - number
          - 'null'
          format: double
          description: The heading, in degrees.
      example:
        _type: location
        acc: 8
        lat: 37.5665
        lon: 126.978
    Pace:
      type: object
      description: With a `count` of 0, a figure is the one that every fleet starts from.
      required:
      - rides
      - wait
      - lateness
      - door
      - quotes
      - restaurants
      - riders
      properties:
        rides:
          type: array
          items:
            $ref: '#/components/schemas/RidesPace'
          description: One for each profile. A fleet that sets `speed_mps` uses only `nine_in_ten`.
        wait:
          $ref: '#/components/schemas/TypicalTime'
          description: From reaching a kitchen to having an order that is ready. A fleet that sets `handover_s` uses none of the times at stops.
        lateness:
          $ref: '#/components/schemas/TypicalTime'
          description: How long after its `ready_at` an order is collected by a rider who is waiting for it.
        door:
          $ref: '#/components/schemas/TypicalTime'
          description: From reaching a door to handing over.
        quotes:
          type: integer
          description: How many deliveries the margins of quotes are from.
          minimum: 0
        restaurants:
          type: array
          items:
            $ref: '#/components/schemas/RestaurantPace'
          description: Up to 1,000, those of which most is known first.
        riders:
          type: array
          items:
            $ref: '#/components/schemas/RiderPace'
          description: The same.
    Pass:
      type: object
      description: A rider who has had the order, or its offer, and no longer does.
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
        given_reason:
          type:
          - string
          - 'null'
          description: The `reason` in the request, if it had one.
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
      description: '`lapsed`: the offer ran out. `offline`: `release_after_s` ran out. `withdrawn`: the offer no longer suited.'
      enum:
      - declined
      - lapsed
      - released
      - offline
      - withdrawn
      - reassigned
    PhoneTime:
      oneOf:
      - type: string
        format: date-time
      - type: number
        format: double
      description: RFC 3339, or seconds or milliseconds since 1970
    PictureFile:
      type: string
      format: binary
      description: The bytes of a JPEG or a PNG.
    PictureKind:
      type: string
      enum:
      - photo
      - signature
    PlaceChange:
      type: object
      properties:
        from:
          oneOf:
          - $ref: '#/components/schemas/Position'
          - type: 'null'
        to:
          oneOf:
          - $ref: '#/components/schemas/Position'
          - type: 'null'
    PlaceKind:
      type: string
      enum:
      - address
      - street
      - place
    PlaceList:
      type: object
      required:
      - places
      properties:
        places:
          type: array
          items:
            $ref: '#/components/schemas/FoundPlace'
          description: The best first.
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
    PressedAction:
      type: string
      enum:
      - pickup
      - release
      - complete
      - fail
      - return
    Priority:
      type: string
      enum:
      - normal
      - high
    PriorityChange:
      type: object
      required:
      - from
      - to
      properties:
        from:
          $ref: '#/components/schemas/Priority'
        to:
          $ref: '#/components/schemas/Priority'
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
    Progress:
      type: object
      description: An order, as its customer is shown it.
      required:
      - state
      - pickup
      properties:
        state:
          $ref: '#/components/schemas/State'
        dropoff_eta:
          type:
          - string
          - 'null'
          format: date-time
          description: Null until a rider has accepted, and while that rider is offline.
        ready_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When the food is, or is to be, ready at the pickup.
        deliver_after:
          type:
          - string
          - 'null'
          format: date-time
          description: The window that was promised.
        deliver_by:
          type:
          - string
          - 'null'
          format: date-time
        pickup:
          $ref: '#/components/schemas/Position'
        dropoff:
          oneOf:
          - $ref: '#/components/schemas/Position'
          - type: 'null'
        rider_position:
          oneOf:
          - $ref: '#/components/schemas/Position'
            description: Only while the rider's next stop belongs to this order, and it is not near another customer's door.
          - type: 'null'
        code:
          oneOf:
          - $ref: '#/components/schemas/DoorCode'
            description: What to tell the rider, while the order is open and needs a code.
          - type: 'null'
        arrived_at_pickup:
          type:
          - string
          - 'null'
          format: date-time
        arrived_at_dropoff:
          type:
          - string
          - 'null'
          format: date-time
    Proof:
      type: object
      description: What shows how an order ended at its door.
      required:
      - code
      - photo
      - signature
      properties:
        distance_m:
          type:
          - number
          - 'null'
          format: double
          description: How far the rider was from the drop-off. Null if either place is not known.
        code:
          type: boolean
          description: Whether the right code was given.
        note:
          type:
          - string
          - 'null'
          description: For staff.
        photo:
          type: boolean
        signature:
          type: boolean
    ProofChange:
      type: object
      required:
      - from
      - to
      properties:
        from:
          type: array
          items:
            $ref: '#/components/schemas/ProofKind'
        to:
          type: array
          items:
            $ref: '#/components/schemas/ProofKind'
    ProofKind:
      type: string
      description: What shows that an order was delivered.
      enum:
      - code
      - photo
      - signature
    Purge:
      type: object
      required:
      - namespace
      properties:
        namespace:
          $ref: '#/components/schemas/Namespace'
      additionalProperties: false
      example:
        namespace: restaurants
    Purged:
      type: object
      required:
      - purged
      properties:
        purged:
          type: boolean
          description: Always true.
    PushKeys:
      type: object
      description: In base64url.
      required:
      - p256dh
      - auth
      properties:
        p256dh:
          type: string
        auth:
          type: string
      additionalProperties: false
    PushSubscription:
      type: object
      description: A browser's `PushSubscription`, as `JSON.stringify` writes it.
      required:
      - endpoint
      - keys
      properties:
        endpoint:
          type: string
          description: At a major browser's push service, or an origin given to `serve --push-host`.
          maxLength: 2048
        expirationTime:
          type:
          - number
          - 'null'
          format: double
          description: Ignored.
        keys:
          $ref: '#/components/schemas/PushKeys'
      additionalProperties: false
      example:
        endpoint: https://push.example.com/f3a1
        keys:
          auth: BTBZMqHH6r4Tts7J_aSIgg
          p256dh: BCVxsr7N_eNgVRqvHtD0zTZsEc6-VV-JvLexhqUzORcxaOzi6-AYWXvTBHm4bjyPjs7Vd8pZGH6SRpkNtoIAiw4
    QrPicture:
      type: object
      required:
      - rows
      properties:
        rows:
          type: array
          items:
            type: string
          description: From the top, with `1` for a dark square and `0` for a light one. Draw a light margin of four squares around it.
    QrRequest:
      type: object
      required:
      - text
      properties:
        text:
          type: string
          maxLength: 1000
          minLength: 1
      additionalProperties: false
      example:
        text: https://dispatch.example.com/rider
    Quote:
      type: object
      required:
      - deliverable
      properties:
        deliverable:
          type: boolean
        reason:
          oneOf:
          - $ref: '#/components/schemas/QuoteReason'
            description: Why it is not.
          - type: 'null'
        delivery_m:
          type:
          - number
          - 'null'
          format: double
          description: From the pickup to the drop-off, by road where there are roads.
        pickup_eta:
          type:
          - string
          - 'null'
          format: date-time
          description: The times are null if it is not deliverable, unless that is `too_late`.
        dropoff_eta:
          type:
          - string
          - 'null'
          format: date-time
          description: The likeliest time.
        dropoff_by:
          type:
          - string
          - 'null'
          format: date-time
          description: 'The time to promise: it is kept nine times in ten.'
    QuoteReason:
      type: string
      description: Why an order cannot be delivered.
      enum:
      - restaurant_closed
      - outside_service_area
      - outside_delivery_zones
      - no_route
      - no_rider
      - too_late
    ReadyReport:
      type: object
      properties:
        if_version:
          type:
          - integer
          - 'null'
          format: int32
          description: |-
            Refuses the request if the order's state or rider has changed since this `version`, or a person has
            edited it.
          minimum: 0
      additionalProperties: false
      example: {}
    Reassignment:
      type: object
      required:
      - rider_id
      properties:
        rider_id:
          $ref: '#/components/schemas/RiderId'
          description: Who to take it from.
        remake:
          type:
          - boolean
          - 'null'
          description: 'After pickup: sends the next rider to the pickup, and not to where this one was last seen.'
        reason:
          type:
          - string
          - 'null'
          maxLength: 500
        if_version:
          type:
          - integer
          - 'null'
          format: int32
          description: |-
            Refuses the request if the order's state or rider has changed since this `version`, or a person has
            edited it.
          minimum: 0
      additionalProperties: false
      example:
        rider_id: '42'
    Refusal:
      type: object
      description: A fix that did not move its rider. The last is kept for a day.
      required:
      - at
      - reason
      - overtaken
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
        overtaken:
          type: boolean
          description: Whether a later fix has been applied, so that this no longer explains anything.
    RefusedPress:
      type: object
      description: What a rider pressed, to no effect.
      required:
      - action
      - pressed_at
      properties:
        action:
          $ref: '#/components/schemas/PressedAction'
        pressed_at:
          type: string
          format: date-time
        cash_collected:
          type:
          - integer
          - 'null'
          format: int64
          description: What the rider says that it took. The report does not count it.
    RefusedPressReport:
      type: object
      required:
      - action
      - pressed_at
      properties:
        action:
          $ref: '#/components/schemas/PressedAction'
        pressed_at:
          type: string
          format: date-time
          description: The `at` of the request that was refused.
        cash_collected:
          type:
          - integer
          - 'null'
          format: int64
          description: In whole minor units.
          maximum: 1000000000000
          minimum: 0
        reason:
          type:
          - string
          - 'null'
          description: The note or the reason that went with it.
          maxLength: 500
      additionalProperties: false
      example:
        action: complete
        cash_collected: 1250
        pressed_at: 2027-01-01T12:00:00Z
    Reopening:
      type: object
      properties:
        rider_id:
          oneOf:
          - $ref: '#/components/schemas/RiderId'
            description: The rider who had it gets it back as it was. Any other starts from the pickup. With none, it searches.
          - type: 'null'
        reason:
          type:
          - string
          - 'null'
          maxLength: 500
        if_version:
          type:
          - integer
          - 'null'
          format: int32
          description: |-
            Refuses the request if the order's state or rider has changed since this `version`, or a person has
            edited it.
          minimum: 0
      additionalProperties: false
      example:
        reason: Delivered was pressed by mistake
        rider_id: '42'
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
          prep_s:
            type:
            - integer
            - 'null'
            format: int32
            description: How long it takes to make an order.
            minimum: 0
          address:
            type:
            - string
            - 'null'
          phone:
            type:
            - string
            - 'null'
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
      example:
        restaurants:
        - id: '42'
          lat: 37.5665
          lon: 126.978
          name: Tacos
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
          maximum: 85.05112878
          minimum: -85.05112878
        lon:
          type: number
          format: double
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
        prep_s:
          type:
          - integer
          - 'null'
          format: int32
          description: How long it takes to make an order. It gives a `ready_at` to an order that has none.
          maximum: 86400
          minimum: 0
        address:
          type:
          - string
          - 'null'
          description: Its orders show this to their riders.
          maxLength: 500
        phone:
          type:
          - string
          - 'null'
          description: And this.
          maxLength: 100
      additionalProperties: false
      example:
        lat: 37.5665
        lon: 126.978
        name: Tacos
        rating: 4.5
        tags:
        - vegan
    RestaurantFigures:
      allOf:
      - $ref: '#/components/schemas/OrderFigures'
      - type: object
        properties:
          restaurant_id:
            type:
            - string
            - 'null'
            description: Null for the orders that had none.
          name:
            type:
            - string
            - 'null'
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
    RestaurantPace:
      type: object
      required:
      - restaurant_id
      - wait
      - lateness
      properties:
        restaurant_id:
          $ref: '#/components/schemas/RestaurantId'
        wait:
          $ref: '#/components/schemas/TypicalTime'
        lateness:
          $ref: '#/components/schemas/TypicalTime'
    RestaurantPatch:
      type: object
      required:
      - open
      properties:
        open:
          type: boolean
      additionalProperties: false
      example:
        open: false
    ReviewReason:
      type: string
      description: Why a closed order still needs a person.
      enum:
      - far_from_door
      - cash_differs
      - failed
      - expired
      - press_refused
    RiderAction:
      type: object
      properties:
        rider_id:
          oneOf:
          - $ref: '#/components/schemas/RiderId'
            description: Implied by a rider's token. `cancel` needs none.
          - type: 'null'
        offer_id:
          type:
          - string
          - 'null'
          description: 'With `accept` or `decline`: refuses the answer if another offer has taken this one''s place.'
        at:
          type:
          - string
          - 'null'
          format: date-time
          description: |-
            When the button was pressed, if that was with no signal. It is kept between the order's last change
            of state and now.
        if_version:
          type:
          - integer
          - 'null'
          format: int32
          description: |-
            Refuses the request if the order's state or rider has changed since this `version`, or a person has
            edited it.
          minimum: 0
      additionalProperties: false
      example:
        rider_id: '42'
    RiderDetail:
      allOf:
      - type: object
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
          mock:
            type: boolean
            description: There, and true, if the phone says that an app made the position up.
      - type: object
        required:
        - id
        - fleet
        - online
        - status
        - suspended
        - missed_offers
        - tags
        - stops
        - handing_over
        properties:
          id:
            $ref: '#/components/schemas/RiderId'
          fleet:
            $ref: '#/components/schemas/FleetId'
          name:
            type:
            - string
            - 'null'
          phone:
            type:
            - string
            - 'null'
          online:
            type: boolean
          status:
            $ref: '#/components/schemas/Status'
          suspended:
            type: boolean
            description: Staff have taken it off the road.
          available_until:
            type:
            - string
            - 'null'
            format: date-time
            description: The end of its shift.
          missed_offers:
            type: integer
            format: int32
            description: How many offers in a row it has let lapse. Any action of its own, or setting its `status`, clears this.
            minimum: 0
          vehicle:
            type:
            - string
            - 'null'
          tags:
            type: array
            items:
              type: string
          capacity:
            type:
            - integer
            - 'null'
            format: int32
            description: The most orders that it may hold, if fewer than the fleet's `max_orders`.
            minimum: 0
          max_size:
            type:
            - integer
            - 'null'
            format: int32
            description: The most that it can have on board, in the units of orders' `size`.
            minimum: 0
          stops:
            type: array
            items:
              $ref: '#/components/schemas/Stop'
            description: Where it has yet to go, in riding order.
          handing_over:
            type: array
            items:
              $ref: '#/components/schemas/OrderId'
            description: The orders taken from it after pickup. It is offered nothing until their next riders have collected them.
          dispatch:
            oneOf:
            - $ref: '#/components/schemas/Dispatch'
              description: Its offer if it has one, and else the order of its next stop.
            - type: 'null'
          last_seen_at:
            type:
            - string
            - 'null'
            format: date-time
          last_position:
            oneOf:
            - $ref: '#/components/schemas/LastPosition'
              description: 'While it is offline: its last fix, for 24 hours or while it holds an order.'
            - type: 'null'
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
    RiderEvent:
      type: object
      description: A rider has come online, or gone offline.
      required:
      - type
      - at
      - rider_id
      properties:
        type:
          type: string
          enum:
          - rider.online
          - rider.offline
        at:
          type: string
          format: date-time
        rider_id:
          $ref: '#/components/schemas/RiderId'
    RiderFeature:
      oneOf:
      - type: object
        required:
        - id
        - geometry
        - properties
        - type
        properties:
          id:
            $ref: '#/components/schemas/RiderId'
          geometry:
            $ref: '#/components/schemas/GeoJsonPoint'
          properties:
            $ref: '#/components/schemas/FoundRider'
          type:
            type: string
            enum:
            - Feature
    RiderId:
      type: string
      description: 'A rider within its fleet: 1 to 128 bytes, with no comma or control character. An integer means its digits.'
    RiderPace:
      type: object
      required:
      - rider_id
      - factor
      - wait_factor
      - count
      properties:
        rider_id:
          $ref: '#/components/schemas/RiderId'
        factor:
          type: number
          format: double
          description: How many times as long as the fleet's its rides take.
        wait_factor:
          type: number
          format: double
          description: The same for its waits.
        count:
          type: integer
          description: Of its rides.
          minimum: 0
    RiderPatch:
      type: object
      description: A field that is left out keeps its value.
      properties:
        id:
          oneOf:
          - $ref: '#/components/schemas/RiderId'
            description: Needed in a batch.
          - type: 'null'
        name:
          type:
          - string
          - 'null'
          description: '`null` takes it away. For staff.'
          maxLength: 100
        phone:
          type:
          - string
          - 'null'
          description: '`null` takes it away. For staff.'
          maxLength: 40
        status:
          oneOf:
          - $ref: '#/components/schemas/ChosenStatus'
            description: While the rider is busy, the status that it returns to.
          - type: 'null'
        suspended:
          type:
          - boolean
          - 'null'
          description: A suspended rider is offered nothing, and loses any open offer. For staff.
        available_until:
          type:
          - string
          - 'null'
          format: date-time
          description: 'The end of its shift: it is offered nothing that it cannot pick up by then, and then turns `unavailable`.'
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
        capacity:
          type:
          - integer
          - 'null'
          format: int32
          description: Lowers the fleet's `max_orders` for this rider, and `null` takes that away. For staff.
          maximum: 5
          minimum: 1
        max_size:
          type:
          - integer
          - 'null'
          format: int32
          description: The most that it can have on board, in the units of orders' `size`. `null` is no limit. For staff.
          maximum: 1000000000
          minimum: 0
      additionalProperties: false
      example:
        status: available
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
      example:
        riders:
        - id: '42'
          tags:
          - insulated
          vehicle: bike
    RiderWork:
      type: object
      required:
      - rider_id
      - completed
      - declined
      - lapsed
      - ridden_m
      - busy_s
      - failed
      - cash_collected
      - on_time
      - late
      properties:
        rider_id:
          type: string
        completed:
          type: integer
          format: int64
          description: Orders that it delivered.
        declined:
          type: integer
          format: int64
          description: Offers that it declined.
        lapsed:
          type: integer
          format: int64
          description: Offers that it let run out.
        ridden_m:
          type: integer
          format: int64
          description: How far it rode while it held an order, whatever became of that. Orders held together count once.
        busy_s:
          type: integer
          format: int64
          description: For how long it held an order, counted in the same way.
        failed:
          type: integer
          format: int64
          description: Orders that it could not deliver.
        cash_collected:
          type: integer
          format: int64
          description: On the orders that it delivered, in minor units.
        on_time:
          type: integer
          format: int64
          description: Orders that it delivered by their `deliver_by`.
        late:
          type: integer
          format: int64
          description: Orders that it delivered after that.
        name:
          type:
          - string
          - 'null'
    RidesPace:
      type: object
      description: A ride takes `fixed_s`, and `factor` times what its source says.
      required:
      - profile
      - source
      - fixed_s
      - factor
      - nine_in_ten
      - count
      properties:
        profile:
          $ref: '#/components/schemas/TravelProfile'
        source:
          $ref: '#/components/schemas/TravelSource'
        fixed_s:
          type: number
          format: double
        factor:
          type: number
          format: double
        nine_in_ten:
          type: number
          format: double
          description: Nine rides in ten take at most this many times their estimate.
        count:
          type: integer
          minimum: 0
    RoadClass:
      type: string
      description: How prominent a street is on a map.
      enum:
      - major
      - main
      - street
      - path
    Roster:
      type: object
      required:
      - riders
      properties:
        riders:
          type: array
          items:
            $ref: '#/components/schemas/RiderDetail'
          description: In the order of their ids.
        next_cursor:
          type:
          - string
          - 'null'
    Route:
      type: object
      required:
      - duration_s
      - distance_m
      - geometry
      properties:
        duration_s:
          type: number
          format: double
          description: At the map's own speeds, with no fleet's pace.
        distance_m:
          type: number
          format: double
        geometry:
          $ref: '#/components/schemas/LineString'
        reason:
          oneOf:
          - $ref: '#/components/schemas/Fallback'
            description: There if it is a straight line, and says why.
          - type: 'null'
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
            description: Pickups outside this box are refused, and so are the fixes of riders who hold no order.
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
        reoffer_after_s:
          type: integer
          format: int32
          description: A rider who let an offer lapse may be asked again after this, when nobody else can take the order.
          default: 30
          maximum: 86400
          minimum: 0
        attention_after_s:
          type: integer
          format: int32
          description: How long an order may be without a rider, or late for its pickup, before it asks for attention.
          default: 120
          maximum: 86400
          minimum: 0
        release_after_s:
          type:
          - integer
          - 'null'
          format: int32
          description: An order that is not yet picked up leaves a rider who has been offline for this long.
          default: null
          maximum: 86400
          minimum: 0
        max_orders:
          type: integer
          format: int32
          description: How many orders a rider may hold at once.
          default: 1
          maximum: 5
          minimum: 1
        max_detour_s:
          type: integer
          format: int32
          description: The most that the matcher lets sharing delay an order, beyond what it would take alone with the same rider.
          default: 600
          maximum: 86400
          minimum: 0
        profile:
          $ref: '#/components/schemas/TravelProfile'
          description: How a rider travels when its `vehicle` does not say.
          default: bicycle
        speed_mps:
          type:
          - number
          - 'null'
          format: double
          description: A fixed speed as the crow flies, for what is not timed by road. Without it, the riders' pace is learnt.
          default: null
          maximum: 1000
          minimum: 0.1
        handover_s:
          type:
          - integer
          - 'null'
          format: int32
          description: The time from reaching a stop to handing over, and again from then to leaving. Without it, stops are learnt.
          default: null
          maximum: 3600
          minimum: 0
        arrival_radius_m:
          type: number
          format: double
          description: A rider who stops this near to its stop has arrived. A delivery from over twice as far is put up for review.
          default: 75.0
          maximum: 10000
          minimum: 1
        proof_required:
          type: array
          items:
            $ref: '#/components/schemas/ProofKind'
          description: What a rider must give to complete an order that is placed with no `proof_required` of its own.
          default: []
          maxItems: 3
        currency:
          oneOf:
          - $ref: '#/components/schemas/Currency'
            description: Of orders' cash, which is in its minor units.
          - type: 'null'
          default: null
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
        trails:
          $ref: '#/components/schemas/TrailMode'
          default: orders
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
          description: Those in `passed` who may not be asked now.
          minimum: 0
        busy:
          type: integer
          format: int32
          minimum: 0
        unavailable:
          type: integer
          format: int32
          description: Those whose shift ends too soon included.
          minimum: 0
        filtered:
          type: integer
          format: int32
          description: Without the vehicle or the tags.
          minimum: 0
        too_small:
          type: integer
          format: int32
          description: Those whose `max_size` is less than the order's `size`. Left out if there are none.
          minimum: 0
        no_route:
          type: integer
          format: int32
          description: Those who are free, and whom no road joins to the pickup. Left out if there are none.
          minimum: 0
    SizeChange:
      type: object
      properties:
        from:
          type:
          - integer
          - 'null'
          format: int32
          minimum: 0
        to:
          type:
          - integer
          - 'null'
          format: int32
          minimum: 0
    StaffAction:
      type: object
      properties:
        reason:
          type:
          - string
          - 'null'
          maxLength: 500
        if_version:
          type:
          - integer
          - 'null'
          format: int32
          description: |-
            Refuses the request if the order's state or rider has changed since this `version`, or a person has
            edited it.
          minimum: 0
      additionalProperties: false
      example:
        reason: Spoke to the customer
    State:
      type: string
      description: Where an order stands. Entering each state is an event.
      enum:
      - searching
      - offered
      - assigned
      - picked_up
      - returning
      - completed
      - cancelled
      - expired
      - failed
    Status:
      type: string
      description: '`busy` means that the rider holds an offer or an order.'
      enum:
      - available
      - unavailable
      - busy
    Stop:
      type: object
      description: A place that a rider has yet to go.
      required:
      - order_id
      - action
      - lat
      - lon
      properties:
        order_id:
          $ref: '#/components/schemas/OrderId'
        action:
          $ref: '#/components/schemas/StopAction'
        lat:
          type: number
          format: double
        lon:
          type: number
          format: double
        eta:
          type:
          - string
          - 'null'
          format: date-time
          description: |-
            When the order should change hands. Null while the rider is offline, and in the answer to a fix that did not
            move it.
        deliver_after:
          type:
          - string
          - 'null'
          format: date-time
          description: At the drop-off of an order that has it.
        deliver_by:
          type:
          - string
          - 'null'
          format: date-time
          description: The same.
    StopAction:
      type: string
      enum:
      - pickup
      - dropoff
      - return
    Stored:
      type: object
      required:
      - stored
      properties:
        stored:
          type: integer
          minimum: 0
    StreamEvent:
      type: object
      description: '`stream.gap` means that events were missed. `stream.position` only gives the client an id to resume from.'
      required:
      - type
      properties:
        type:
          type: string
          enum:
          - stream.gap
          - stream.position
        at:
          type: string
          format: date-time
    Street:
      type: object
      required:
      - class
      - geometry
      properties:
        class:
          $ref: '#/components/schemas/RoadClass'
        name:
          type:
          - string
          - 'null'
        geometry:
          $ref: '#/components/schemas/LineString'
    StreetList:
      type: object
      required:
      - streets
      - truncated
      - water
      properties:
        streets:
          type: array
          items:
            $ref: '#/components/schemas/Street'
          description: The most important first.
        truncated:
          type: boolean
          description: Whether the lesser classes were left out, to keep within 60,000 points.
        water:
          type: array
          items:
            $ref: '#/components/schemas/Water'
          description: The largest first, and in no more detail than a screen that shows the box could draw.
        attribution:
          type:
          - string
          - 'null'
          description: The credit that must be shown wherever they are drawn, if any.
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
    TagChange:
      type: object
      properties:
        from:
          oneOf:
          - $ref: '#/components/schemas/Tag'
          - type: 'null'
        to:
          oneOf:
          - $ref: '#/components/schemas/Tag'
          - type: 'null'
    TagsChange:
      type: object
      required:
      - from
      - to
      properties:
        from:
          type: array
          items:
            $ref: '#/components/schemas/Tag'
        to:
          type: array
          items:
            $ref: '#/components/schemas/Tag'
    Takeover:
      type: object
      description: An order that is changing hands between two riders.
      required:
      - order_id
      properties:
        order_id:
          $ref: '#/components/schemas/OrderId'
        rider_id:
          oneOf:
          - $ref: '#/components/schemas/RiderId'
            description: The other rider. Null until one has agreed to take it.
          - type: 'null'
        rider_name:
          type:
          - string
          - 'null'
          description: The other rider's, if it has one.
        eta:
          type:
          - string
          - 'null'
          format: date-time
          description: When they should meet.
    TimeChange:
      type: object
      properties:
        from:
          type:
          - string
          - 'null'
          format: date-time
        to:
          type:
          - string
          - 'null'
          format: date-time
    Timeline:
      type: object
      required:
      - steps
      properties:
        steps:
          type: array
          items:
            $ref: '#/components/schemas/TimelineStep'
          description: Oldest first.
        next_cursor:
          type:
          - string
          - 'null'
    TimelineStep:
      type: object
      required:
      - type
      - at
      - actor
      properties:
        type:
          type: string
          description: The event's type.
        at:
          type: string
          format: date-time
        version:
          type:
          - integer
          - 'null'
          format: int64
          description: Null where a step from before the log cannot be numbered.
          minimum: 0
        actor:
          $ref: '#/components/schemas/Actor'
        rider_id:
          type:
          - string
          - 'null'
          description: Who held the order, or had just lost it.
        position:
          oneOf:
          - $ref: '#/components/schemas/Position'
            description: Where that rider was, if that was known.
          - type: 'null'
        reason:
          type:
          - string
          - 'null'
          description: What the actor gave as its reason, or else `pass_reason`.
        pass_reason:
          type:
          - string
          - 'null'
          description: 'How the rider lost the order: a `reason` as in `passed`.'
        attention:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Attention'
          description: 'In `dispatch.attention`: the whole list.'
        stop:
          oneOf:
          - $ref: '#/components/schemas/StopAction'
            description: 'In `dispatch.arrived`: where.'
          - type: 'null'
        cause:
          oneOf:
          - $ref: '#/components/schemas/FailureCause'
            description: 'In `dispatch.returning` and `dispatch.failed`: why it could not be delivered.'
          - type: 'null'
        cash_collected:
          type:
          - integer
          - 'null'
          format: int64
          description: In `dispatch.completed`, if the rider collected any.
        press:
          oneOf:
          - $ref: '#/components/schemas/RefusedPress'
            description: In `dispatch.press_refused`.
          - type: 'null'
        picture:
          oneOf:
          - $ref: '#/components/schemas/PictureKind'
            description: 'In `dispatch.picture_added`: which.'
          - type: 'null'
        changes:
          oneOf:
          - $ref: '#/components/schemas/Edited'
            description: 'In `dispatch.updated`, after an edit: each field that it changed.'
          - type: 'null'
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
      example:
        ttl_s: 86400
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
        stops:
          type: array
          items:
            $ref: '#/components/schemas/Stop'
          description: Where the rider has yet to go, in the answer to a lone message.
        dispatch:
          oneOf:
          - $ref: '#/components/schemas/Dispatch'
            description: Its offer, or else the order of its next stop, in the answer to a lone message.
          - type: 'null'
    Trail:
      type: object
      required:
      - fixes
      - distance_m
      properties:
        fixes:
          type: array
          items:
            $ref: '#/components/schemas/TrailPoint'
          description: Oldest first, as the phone sent them.
        distance_m:
          type: integer
          format: int64
          description: Of the whole trail and not of this page, without jitter while parked and without impossible jumps.
        next_cursor:
          type:
          - string
          - 'null'
    TrailFeature:
      type: object
      description: A `GeoJSON` Feature.
      required:
      - type
      - id
      - properties
      properties:
        type:
          type: string
          example: Feature
        id:
          type: string
          description: The rider's or the order's.
        geometry:
          oneOf:
          - $ref: '#/components/schemas/TrailGeometry'
            description: Null without a fix.
          - type: 'null'
        properties:
          $ref: '#/components/schemas/TrailProperties'
    TrailGeometry:
      oneOf:
      - type: object
        required:
        - coordinates
        - type
        properties:
          coordinates:
            type: array
            items:
              type: number
              format: double
          type:
            type: string
            enum:
            - Point
      - type: object
        required:
        - coordinates
        - type
        properties:
          coordinates:
            type: array
            items:
              type: array
              items:
                type: number
                format: double
          type:
            type: string
            enum:
            - LineString
      description: A line needs two positions, so one fix is a point.
    TrailMode:
      type: string
      description: When riders' positions are recorded.
      enum:
      - orders
      - always
      - 'off'
    TrailPoint:
      type: object
      required:
      - lat
      - lon
      - at
      properties:
        lat:
          type: number
          format: double
        lon:
          type: number
          format: double
        at:
          type: string
          format: date-time
          description: When it was taken.
    TrailProperties:
      type: object
      required:
      - distance_m
      - times
      properties:
        distance_m:
          type: integer
          format: int64
        times:
          type: array
          items:
            type: string
            format: date-time
          description: One for each position.
        next_cursor:
          type:
          - string
          - 'null'
    TravelProfile:
      type: string
      description: A way of travelling.
      enum:
      - car
      - scooter
      - bicycle
      - foot
    TravelSource:
      type: string
      description: Where a profile's times come from.
      enum:
      - line
      - graph
      - osrm
    TypicalTime:
      type: object
      required:
      - seconds
      - count
      properties:
        seconds:
          type: number
          format: double
        count:
          type: integer
          minimum: 0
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
    ViewportGeoJson:
      oneOf:
      - type: object
        required:
        - features
        - truncated
        - type
        properties:
          features:
            type: array
            items:
              $ref: '#/components/schemas/RiderFeature'
          truncated:
            type: boolean
            description: Whether the box holds more than `limit`.
          type:
            type: string
            enum:
            - FeatureCollection
    Waiting:
      type: object
      description: Why an order is still searching.
      required:
      - reason
      properties:
        reason:
          $ref: '#/components/schemas/WaitingReason'
        until:
          type:
          - string
          - 'null'
          format: date-time
          description: When the order is ready, or when the rider should be free.
        rider_id:
          oneOf:
          - $ref: '#/components/schemas/RiderId'
            description: The rider that it waits for.
          - type: 'null'
    WaitingEvent:
      type: object
      required:
      - fleet
      - id
      - type
      - order_id
      - at
      properties:
        fleet:
          $ref: '#/components/schemas/FleetId'
        id:
          type: string
        type:
          type: string
        order_id:
          type: string
        at:
          type: string
          format: date-time
    WaitingReason:
      type: string
      enum:
      - not_ready
      - rider_finishing
      - no_rider
    Water:
      type: object
      required:
      - geometry
      properties:
        geometry:
          $ref: '#/components/schemas/WaterGeometry'
    WaterGeometry:
      oneOf:
      - $ref: '#/components/schemas/WaterPolygon'
        description: A lake or a wide river.
      - $ref: '#/components/schemas/LineString'
        description: A stream, a coast, or a shore of which the extract has only a part.
      description: GeoJSON.
    WaterPolygon:
      type: object
      required:
      - type
      - coordinates
      properties:
        type:
          type: string
          example: Polygon
        coordinates:
          type: array
          items:
            type: array
            items:
              type: array
              items:
                type: number
                format: double
          description: The shore, and then its islands.
    WebhookList:
      type: object
      required:
      - webhooks
      properties:
        webhooks:
          type: array
          items:
            $ref: '#/components/schemas/DestinationStatus'
    Work:
      type: object
      required:
      - on_duty
      - suspended
      - orders
      - stops
      - handing_over
      - taking_over
      - news
      - cursor
      - arrival_radius_m
      - push_key
      - subscribed
      properties:
        on_duty:
          type: boolean
          description: Whether the `status` that was last chosen for it is `available`, even while it is busy.
        suspended:
          type: boolean
        orders:
          type: array
          items:
            $ref: '#/components/schemas/Dispatch'
          description: Its offers and orders, as it may read them.
        stops:
          type: array
          items:
            $ref: '#/components/schemas/Stop'
          description: Where it has yet to go, in riding order.
        handing_over:
          type: array
          items:
            $ref: '#/components/schemas/Takeover'
          description: The orders whose food it has, and that another rider is to take over.
        taking_over:
          type: array
          items:
            $ref: '#/components/schemas/Takeover'
          description: The orders that it is to collect from another rider.
        news:
          type: array
          items:
            $ref: '#/components/schemas/News'
          description: What has been done to its orders since `after`, oldest first. It is never older than the other fields.
        cursor:
          type: string
          description: What to pass as `after` next.
        currency:
          oneOf:
          - $ref: '#/components/schemas/Currency'
            description: The fleet's.
          - type: 'null'
        arrival_radius_m:
          type: number
          format: double
          description: The fleet's.
        push_key:
          type: string
          description: The `applicationServerKey` for Web Push, in base64url.
        subscribed:
          type: boolean
          description: Whether it has a Web Push subscription.
    WorkReport:
      type: object
      description: It has the one list that `by` asks for.
      properties:
        riders:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/RiderWork'
          description: Those who did anything, in the order of their ids.
        restaurants:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/RestaurantFigures'
          description: Those that had an order close, in the order of their ids.
        hours:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/HourFigures'
          description: Every hour that reaches into the period, on one page.
        next_cursor:
          type:
          - string
          - 'null'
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
          oneOf:
          - $ref: '#/components/schemas/ZoneGeometry'
            description: GeoJSON, or WKT with `format=wkt`. A list leaves it out unless asked.
          - type: 'null'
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
      example:
        zones:
        - geometry: POLYGON((126.9 37.5, 127.1 37.5, 127.1 37.6, 126.9 37.6, 126.9 37.5))
          id: '42'
          name: Centre
    ZoneEvent:
      type: object
      description: A rider has entered or left a zone.
      required:
      - type
      - at
      - rider_id
      - zone_id
      properties:
        type:
          type: string
          enum:
          - zone.entered
          - zone.exited
        at:
          type: string
          format: date-time
        rider_id:
          $ref: '#/components/schemas/RiderId'
        zone_id:
          $ref: '#/components/schemas/ZoneId'
    ZoneFields:
      type: object
      required:
      - name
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
          oneOf:
          - $ref: '#/components/schemas/ZoneGeometry'
            description: 'A Polygon or a multi-polygon, wound either way: a GeoJSON object, or WKT or hex WKB in a string.'
          - type: 'null'
        centre:
          oneOf:
          - $ref: '#/components/schemas/Position'
            description: 'With `radius_m`, in place of `geometry`: a circle, which is stored as a polygon. `center` is accepted too.'
          - type: 'null'
        radius_m:
          type:
          - number
          - 'null'
          format: double
          maximum: 200000
          minimum: 10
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
      example:
        centre:
          lat: 37.5665
          lon: 126.978
        name: Centre
        radius_m: 3000
    ZoneGeometry:
      oneOf:
      - $ref: '#/components/schemas/GeoJsonArea'
      - type: string
      description: GeoJSON, or text such as WKT.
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
      description: What `nearhand token --role admin` prints, or the token that `nearhand demo` prints.
security:
- token: []
tags:
- name: riders
  description: Positions, profiles and riders' tokens
- name: search
  description: Who is where
- name: dispatch
  description: An order, from placement to delivery
- name: events
  description: What happens, as it happens
- name: record
  description: What has happened
- name: roads
  description: Routes, streets and addresses
- name: fleets
  description: Cities or tenants, and their settings
- name: catalog
  description: Restaurants and zones, which all fleets share
- name: trackers
  description: Positions from stock tracker apps. These need a rider's token.
- name: operations
  description: Running the service
