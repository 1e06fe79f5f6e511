/** A JSON schema as a type, without its prose and its bounds. */
export const typeOf = (schema) => {
  if (schema.$ref) return schema.$ref.split("/").at(-1)
  if (schema.anyOf) return [...new Set(schema.anyOf.map(typeOf))].join(" | ")
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(" | ")
  if (schema.items) return `Array<${typeOf(schema.items)}>`
  if (schema.properties) return `{ ${fieldsOf(schema).join(", ")} }`
  if (schema.additionalProperties?.type) return `Record<string, ${typeOf(schema.additionalProperties)}>`
  return schema.type ?? "unknown"
}

/** An object schema's fields, each as `name: type`. */
export const fieldsOf = ({ properties = {}, required = [] } = {}) =>
  Object.entries(properties).map(([key, schema]) => `${key}${required.includes(key) ? "" : "?"}: ${typeOf(schema)}`)
