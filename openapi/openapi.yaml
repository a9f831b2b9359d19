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
    Policy:
      type: string
      description: How orders are given to riders.
      enum:
      - optimal
      - nearest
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
    RiderDetail:
      allOf:
      - oneOf:
        - $ref: '#/components/schemas/Fix'
          description: Present while the rider is online.
        - type: 'null'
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
      additionalProperties: false
    Status:
      type: string
      description: '`busy` means that the rider holds an offer or an order.'
      enum:
      - available
      - unavailable
      - busy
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
    ZoneId:
      type: string
      description: A zone, spelt like a rider's id.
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
