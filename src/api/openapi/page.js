SwaggerUIBundle({
  dom_id: "#swagger-ui",
  url: new URL("../openapi.json", location.href).href,
  deepLinking: true,
  // The default validator would send the document's address to a third party.
  validatorUrl: null,
});
