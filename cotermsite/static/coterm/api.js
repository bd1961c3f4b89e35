SwaggerUIBundle({
  dom_id: "#api",
  spec: JSON.parse(document.getElementById("schema").textContent),
  tryItOutEnabled: true,
  validatorUrl: null, // or Swagger would send the schema to its makers
});
