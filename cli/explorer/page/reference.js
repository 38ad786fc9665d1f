// The API's OpenAPI document, for reading.

import { fill, h, hint, problem } from "./dom.js";
import { table } from "./panels.js";
import { ask } from "./requests.js";

export function reference() {
  const list = h("div", { class: "stack", "aria-busy": "true" });
  ask({ path: "openapi.json" })
    .then((spec) =>
      fill(
        list,
        Object.entries(spec.paths).map(([path, methods]) => operation(spec, path, methods)),
      ),
    )
    .catch((error) => fill(list, problem(error)))
    .finally(() => list.removeAttribute("aria-busy"));
  const link = (href) => h("a", { href }, h("code", {}, href));
  return [
    h("h1", {}, "HTTP API"),
    hint(
      "Everything on these pages comes from it. Try ",
      link("api/count?q=good"),
      ". Programs can read ",
      link("openapi.json"),
      ".",
    ),
    list,
  ];
}

function operation(spec, path, methods) {
  const [[method, { description, parameters = [], requestBody }]] = Object.entries(methods);
  const resolved = (schema) => ({
    ...spec.components.schemas[schema.$ref?.split("/").pop()],
    ...schema,
  });
  const body = requestBody
    ? resolved(requestBody.content["application/json"].schema)
    : { properties: {} };
  const inBody = ([name, schema]) => ({
    name,
    schema,
    required: body.required.includes(name),
    in: "JSON body",
  });
  const rows = [...Object.entries(body.properties).map(inBody), ...parameters].map((parameter) => {
    const schema = resolved(parameter.schema);
    return {
      parameter: h("code", {}, parameter.name),
      in: parameter.in,
      default: parameter.required ? "required" : `${schema.default ?? ""}`,
      meaning: [schema.description, schema.enum && `One of ${schema.enum.join(", ")}.`]
        .filter(Boolean)
        .join(" "),
    };
  });
  return h(
    "section",
    {},
    h("h2", {}, h("code", {}, `${method.toUpperCase()} ${path}`)),
    h("p", {}, description),
    rows.length > 0 && table(rows, ["parameter", "in", "default", "meaning"]),
  );
}
