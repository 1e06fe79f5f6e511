import { describe, expect, it } from "vitest"
import { AmbiguousName, engines } from "./engines.ts"

/** The workloads that a name stands for, given what the engine's command printed. */
const workloads = (scheme: string, name: string, output: string) => {
  const engine = engines.get(scheme)
  return engine?.read(output, engine.pattern.exec(name)?.groups ?? {}).map((workload) => workload.name)
}

describe.each([
  [
    "Docker",
    (labels: object) =>
      Object.entries(labels)
        .map((pair) => pair.join("="))
        .join(),
  ],
  ["podman", (labels: object) => (Object.keys(labels).length > 0 ? labels : null)],
])("with labels as %s prints them", (_engine, print) => {
  const container = (names: string, compose: object = {}, id = "0".repeat(64)) => {
    const labels = Object.entries(compose).map(([key, value]) => [`com.docker.compose.${key}`, value])
    return `${JSON.stringify({ id, names, labels: print(Object.fromEntries(labels)) })}\n`
  }
  const replica = (project: string, service: string) => ({
    "project.config_files": "/a.yaml,/b.yaml",
    project,
    service,
    "container-number": "1",
    oneoff: "False",
  })
  const id = "db".padEnd(64, "7")
  const output = [
    container("postgres-15", {}, id),
    container("shop-web-10", replica("shop", "web")),
    container("shop-web-2", replica("shop", "web")),
    container("shop-web-run-1a2b", { ...replica("shop", "web"), oneoff: "True" }),
    container("from-the-same-image", { project: "shop", service: "web" }),
    container("shop-web-2/cache,cache"),
    container("shop-cache-1", replica("shop", "cache")),
    container("shop-api-1", replica("shop", "api")),
    container("journal", replica("blog", "api")),
  ].join("")

  it.each([
    ["postgres-15", ["postgres-15"]],
    ["postgres", []],
    [id, ["postgres-15"]],
    [id.slice(0, 12), ["postgres-15"]],
    ["db", []],
    ["web", ["shop-web-2", "shop-web-10"]],
    ["shop-web", ["shop-web-2", "shop-web-10"]],
    ["shop_web", ["shop-web-2", "shop-web-10"]],
    ["shop", []],
    ["cache", ["cache"]],
    ["blog-api", ["journal"]],
  ])("docker://%s stands for %j", (name, expected) => {
    expect(workloads("docker", name, output)).toEqual(expected)
  })

  it("refuses a service that two projects have", () => {
    expect(() => workloads("docker", "api", output)).toThrow(
      new AmbiguousName("several projects have that service; say which: docker://blog-api, docker://shop-api"),
    )
  })
})

it("counts no pod that has ended or is terminating", () => {
  const pod = (name: string, phase: string, more = {}) => ({ metadata: { name, ...more }, status: { phase } })
  const items = [
    pod("running", "Running"),
    pod("pending", "Pending"),
    pod("done", "Succeeded"),
    pod("failed", "Failed"),
    pod("terminating", "Running", { deletionTimestamp: "2026-01-01T00:00:00Z" }),
  ]
  expect(workloads("k8s", "shop/app=web", JSON.stringify({ items }))).toEqual(["shop/running", "shop/pending"])
})
