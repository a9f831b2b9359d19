# For openapi-python-client, which knows no image types, and would leave out the routes of an order's pictures.
content_type_overrides:
  image/jpeg: application/octet-stream
  image/png: application/octet-stream
