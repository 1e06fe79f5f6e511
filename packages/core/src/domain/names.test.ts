import { expect, test } from "vitest"
import { resolveNames } from "./names.ts"

/** `id workspace name [stack]`. A workspace's folder is its name, and `shop` and `fix` are worktrees of one repository. */
const session = (text, more = {}) => {
  const [id, workspace, name, stack = null] = text.split(" ")
  const source = stack && { folder: `/${workspace}` }
  return { id, name, stack, workspace, ...placeOf(workspace), source, cwd: `/${workspace}`, status: "running", ...more }
}
const placeOf = (workspace) => ({
  workspaceFolder: workspace === "default" ? null : `/${workspace}`,
  repository: ["shop", "fix"].includes(workspace) ? "/shop/.git" : undefined,
})
const from = (workspace, declared = undefined, folder = `/${workspace}`) => ({
  ...placeOf(workspace),
  declared: declared && { folder, ...declared },
  depthIn: (outer) => (`${folder}/`.startsWith(`${outer}/`) ? folder.length - outer.length : undefined),
  isWithin: (outer, path) => `${path}/`.startsWith(`${outer}/`),
})
const ended = { status: "exited", state: "stopped" }
const app = { stack: "app", processes: ["api"] }
const [shopApi, fixApi, blogApi, looseApi] = [
  "1 shop api app",
  "2 fix api app@fix",
  "3 blog api blog",
  "4 default api",
].map((text) => session(text))
const [shopEdit, fixEdit] = [session("5 shop edit"), session("6 fix edit")]
const replicas = [
  session("7 shop api-0 app", { replicaOf: "api" }),
  session("8 shop api-1 app", { replicaOf: "api", ...ended }),
]
const inFolder = (text, folder) => session(text, { source: { folder } })
const nextDoor = inFolder("7 shop api app", "/shop/a")

test.each([
  ["an id wins over a name", [session("9 shop 1"), shopApi], "1", from("shop"), "1"],
  ["a bare name means the caller's own", [looseApi, shopApi, fixApi], "api", from("fix"), "2"],
  ["also if that has ended", [looseApi, { ...shopApi, ...ended }], "api", from("shop"), "1"],
  ["else the one such session elsewhere", [blogApi], "api", from("shop"), "3"],
  ["but not one of several", [blogApi, looseApi], "api", from("shop"), /say which: blog\/api, default\/api$/],
  [
    "nor one that the caller's file declares",
    [blogApi],
    "api",
    from("shop", app),
    /^api is not up here; elsewhere there is blog\/api$/,
  ],
  [
    "nor any while that file cannot be read",
    [blogApi],
    "api",
    from("shop", { error: "it is broken" }),
    /^cannot tell.*it is broken/,
  ],
  [
    "nor one in another worktree",
    [shopEdit],
    "edit",
    from("fix"),
    /^edit is not up here, but only in another worktree/,
  ],
  [
    "without a caller, a name must be unique",
    [shopEdit, fixEdit],
    "edit",
    undefined,
    /say which: shop\/edit, fix\/edit$/,
  ],
  [
    "no host wins",
    [session("1 shop api", { host: "a" }), session("2 shop api", { host: "b" })],
    "api",
    undefined,
    /which: a:api, b:api$/,
  ],

  [
    "the nearest stack wins in a workspace",
    [shopApi, inFolder("7 shop api web", "/shop/web")],
    "api",
    from("shop", undefined, "/shop/web/src"),
    "7",
  ],
  [
    "a session from outside a stack's folder does not hide its process",
    [looseApi, inFolder("7 default api site", "/site")],
    "api",
    from("default", undefined, "/site"),
    "7",
  ],
  [
    "outside that folder, it is the one meant",
    [looseApi, inFolder("7 default api site", "/site")],
    "api",
    from("default"),
    "4",
  ],
  [
    "two that run in one folder are not chosen between",
    [shopApi, session("7 shop api")],
    "api",
    from("shop"),
    /say which: app\/api, shop\/api$/,
  ],
  [
    "what an earlier run of a stack has left gives way",
    [
      { ...shopApi, ...ended },
      { ...shopApi, id: "7" },
    ],
    "app/api",
    from("blog"),
    "7",
  ],
  [
    "one stack that runs twice needs an id",
    [shopApi, { ...shopApi, id: "7" }],
    "api",
    from("shop"),
    /by its id: 1, 7$/,
  ],

  [
    "a declared name never means the stack next door",
    [nextDoor],
    "api",
    from("shop", app, "/shop/b"),
    /^api is not up here; elsewhere there is one in \/shop\/a$/,
  ],
  ["nor does the name of the caller's stack", [nextDoor], "app/", from("shop", app, "/shop/b"), /^app is not up here$/],
  [
    "which means the caller's own once that is up",
    [nextDoor, inFolder("8 shop api app@b", "/shop/b")],
    "app/api",
    from("shop", app, "/shop/b"),
    "8",
  ],
  ["a name that is not declared may", [nextDoor], "api", from("shop", { ...app, processes: [] }, "/shop/b"), "7"],
  ["and so may one of a stack inside the caller's", [nextDoor], "api", from("shop", app), "7"],

  ["a process's name means its replicas, ended ones too", [blogApi, ...replicas], "api", from("shop"), "7 8"],
  ["also after the stack's name", replicas, "app/api", from("blog"), "7 8"],
  ["but not those of another worktree", replicas, "api", from("fix"), /only in another worktree.* app\/api$/],
  ["nor those of an earlier run", [{ ...replicas[0], ...ended, id: "9" }, ...replicas], "api", from("shop"), "7 8"],
  ["an id means one replica", replicas, "7", from("shop"), "7"],
  ["a name that ends in a number is no replica's", [session("7 shop api-0 app")], "api", from("shop"), /^no session/],

  ["X/NAME is a stack's process", [session("7 app api"), shopApi], "app/api", from("blog"), "1"],
  ["or else a workspace's session", [shopEdit, fixEdit], "shop/edit", from("fix"), "5"],
  ["also one in a stack", [shopApi, fixApi], "shop/api", from("fix", app), "1"],
  ["X is the caller's own stack if its file says so", [shopApi, fixApi], "app/api", from("fix", app), "2"],
  ["also when that is not up", [shopApi], "app/api", from("fix", app), /^app is not up here$/],
  [
    "and even if a workspace has that name",
    [session("1 shop api shop")],
    "shop/api",
    from("fix", { ...app, stack: "shop" }),
    /not up here/,
  ],
  ["a name may have a slash", [session("7 shop a/b app")], "app/a/b", from("blog"), "7"],

  [
    "X/ is a stack, without the workspace's other sessions",
    [session("1 shop api shop"), session("2 shop db shop"), shopEdit],
    "shop/",
    from("blog"),
    "1 2",
  ],
  ["the caller's own, if its file says so", [shopApi, fixApi], "app/", from("fix", app), "2"],
  ["and then never another", [shopApi], "app/", from("fix", app), /^app is not up here$/],
  ["a workspace is no stack", [shopEdit], "shop/", from("shop"), /write shop\/NAME$/],
  ["./ is the stack around the caller", [shopApi, fixApi, fixEdit], "./", from("fix"), "2"],
  ["a slip is pointed out", [shopApi], "apu", from("shop"), /^no session "apu".*"api"/],
])("%s", (_, sessions, wanted, caller, expected) => {
  const found = resolveNames(sessions, wanted, caller)
  const outcome = found instanceof Error ? found.message : found.map(({ id }) => id).join(" ")
  expect(outcome).toEqual(expected instanceof RegExp ? expect.stringMatching(expected) : expected)
})
