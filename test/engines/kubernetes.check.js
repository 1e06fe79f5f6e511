// The real kubectl, and a real cluster of one node that runs the manifest in examples/cluster.
import { generateKeyPairSync } from "node:crypto"
import { chmodSync, existsSync, writeFileSync } from "node:fs"
import { basename, join } from "node:path"
import { expect, it } from "vitest"
import { makeCli } from "../support/cli.ts"
import {
  buildImages,
  confine,
  expectShell,
  listings,
  makeReadOnly,
  output,
  patient,
  root,
  serve,
  stateFolder,
} from "./containers.js"

confine()

const folder = stateFolder("cluster")
const users = { admin: "system:masters", guest: "guests" }
const containerdSocket = "/run/containerd/containerd.sock"

/** Writes a file of the cluster's, and gives its path. An object is written as JSON. */
const write = (name, content) => {
  writeFileSync(join(folder, name), typeof content === "string" ? content : JSON.stringify(content))
  return join(folder, name)
}

/** The path of a kubeconfig for a user, whose token is the user's name. */
const kubeconfigOf = (name) => {
  const cluster = { server: "https://127.0.0.1:6443", "certificate-authority": join(folder, "apiserver.crt") }
  return write(`${name}.kubeconfig`, {
    clusters: [{ name, cluster }],
    users: [{ name, user: { token: name } }],
    contexts: [{ name, context: { cluster: name, user: name } }],
    "current-context": name,
  })
}

const admin = kubeconfigOf("admin")
const env = { ...process.env, PATH: `${process.env.ENGINE_BIN}:${process.env.PATH}`, KUBECONFIG: admin }
const kubectl = (...args) => output("kubectl", args, { env })
const start = (program, flags) =>
  serve(
    program,
    Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`),
    { env },
  )

/** The kernel's settings that a kubelet insists on changing, for the whole machine. */
const kernelSettings = [
  "kernel/panic",
  "kernel/panic_on_oops",
  "kernel/keys/root_maxkeys",
  "kernel/keys/root_maxbytes",
  "vm/overcommit_memory",
  "vm/panic_on_oom",
]

/** Leaves only this network namespace's settings writable, and gives the kubelet plain files to change. */
const protectKernelSettings = () => {
  for (const path of ["/proc/sys/net", "/proc/sys"]) output("mount", ["--rbind", path, path])
  makeReadOnly("/proc/sys")
  for (const name of kernelSettings) output("mount", ["--bind", write(basename(name), "0"), `/proc/sys/${name}`])
}

const startControlPlane = async () => {
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" })
  const key = write("accounts.key", privateKey.export({ type: "sec1", format: "pem" }))
  const tokens = Object.entries(users).map(([name, group]) => `${name},${name},${name},${group}\n`)
  start("etcd", { "data-dir": join(folder, "etcd") })
  start("kube-apiserver", {
    "etcd-servers": "http://127.0.0.1:2379",
    "bind-address": "127.0.0.1",
    "advertise-address": "127.0.0.1",
    "endpoint-reconciler-type": "none",
    "cert-dir": folder,
    "token-auth-file": write("tokens.csv", tokens.join("")),
    "authorization-mode": "RBAC",
    "service-account-issuer": "https://localhost",
    "service-account-key-file": key,
    "service-account-signing-key-file": key,
    "service-cluster-ip-range": "198.51.100.0/24",
    "disable-admission-plugins": "ServiceAccount,TaintNodesByCondition",
    "kubelet-preferred-address-types": "Hostname",
  })
  await expect.poll(() => kubectl("get", "--raw=/readyz"), patient).toBe("ok")
  await expect.poll(() => kubectl("get", "namespaces"), patient).toContain("default")
  const common = { kubeconfig: admin, "leader-elect": false, "secure-port": 0 }
  start("kube-scheduler", common)
  start("kube-controller-manager", { ...common, controllers: "deployment,replicaset" })
}

// The image that holds a pod's namespaces is a local one, so nothing is pulled. No container asks for a cgroup or a better OOM score.
const containerdConfig = (runc) => `
version = 2
disabled_plugins = ${JSON.stringify(["aufs", "btrfs", "devmapper", "zfs"].map((name) => `io.containerd.snapshotter.v1.${name}`))}
[plugins."io.containerd.internal.v1.opt"]
path = "${folder}/opt"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "docker.io/library/idle:latest"
disable_cgroup = true
disable_apparmor = true
restrict_oom_score_adj = true
cni = { bin_dir = "/usr/lib/cni", conf_dir = "${stateFolder("cluster/cni")}" }
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
runtime_type = "io.containerd.runc.v2"
options = { BinaryName = "${runc}" }
`

const startRuntime = async () => {
  // In this mode, runc makes do without cgroups.
  const runc = write("runc", '#!/bin/sh\nexec runc --rootless=true "$@"\n')
  chmodSync(runc, 0o755)
  const config = write("containerd.toml", containerdConfig(runc))
  const plugins = [{ type: "ptp", ipam: { type: "host-local", subnet: "203.0.113.0/24" } }]
  write("cni/pods.conflist", { cniVersion: "1.0.0", name: "pods", plugins })
  start("containerd", { config })
  const images = buildImages()
  await expect.poll(() => existsSync(containerdSocket), patient).toBe(true)
  output("ctr", ["--namespace=k8s.io", "images", "import", images])
}

const startKubelet = () => {
  // A node's address may not be a loopback address.
  output("ip", ["address", "add", "192.0.2.1/32", "dev", "lo"])
  const config = write("kubelet.json", {
    apiVersion: "kubelet.config.k8s.io/v1beta1",
    kind: "KubeletConfiguration",
    address: "127.0.0.1",
    authentication: { anonymous: { enabled: true }, webhook: { enabled: false } },
    authorization: { mode: "AlwaysAllow" },
    containerRuntimeEndpoint: `unix://${containerdSocket}`,
    volumePluginDir: join(folder, "volume-plugins"),
    resolvConf: "",
    // The kubelet leaves the machine as it is, and takes no notice of how full it is.
    cgroupsPerQOS: false,
    enforceNodeAllocatable: [],
    makeIPTablesUtilChains: false,
    oomScoreAdj: 0,
    failSwapOn: false,
    evictionHard: { "memory.available": "0%" },
    imageGCHighThresholdPercent: 100,
  })
  start("kubelet", { config, kubeconfig: admin, "hostname-override": "localhost", "node-ip": "192.0.2.1" })
}

/** Creates a pod with the label `app=shop`, which the deployment does not own. */
const createPod = (name, spec) => {
  const metadata = { name, labels: { app: "shop", kind: "extra" } }
  const containers = spec.containers.map((container) => ({ imagePullPolicy: "Never", ...container }))
  kubectl("create", "-f", write("pod.json", { apiVersion: "v1", kind: "Pod", metadata, spec: { ...spec, containers } }))
}
const phaseOf = (pod) => kubectl("get", "pod", pod, "--output=jsonpath={.status.phase}")
const replicas = () =>
  kubectl("get", "pods", "--selector=app=shop,!kind", "--output=name")
    .split("\n")
    .map((name) => name.replace("pod/", "k8s://default/"))

it("reaches the pods of a name or a label that run, and says why it cannot reach the others", async () => {
  protectKernelSettings()
  await Promise.all([startControlPlane(), startRuntime()])
  startKubelet()
  const cli = makeCli({ env })
  const { reaches, fails } = listings(cli)
  const shop = "k8s://default/app=shop"

  await fails(shop, /nothing runs as k8s:/)
  kubectl("apply", "-f", join(root, "examples/cluster/kubernetes.yaml"))
  await expect.poll(replicas, patient).toHaveLength(3)
  const [first] = replicas()
  await cli.ok("--host", shop, "wait", "server", "--ready", "--timeout", "2m")
  await reaches(shop, replicas())
  await reaches(first, [first])
  for (const host of [first.slice(0, -1), "k8s://kube-system/app=shop", `${shop},tier=db`])
    await fails(host, /nothing runs/)

  // A command that follows the label takes in a pod's replacement.
  kubectl("scale", "deployment/shop", "--replicas=1")
  await expect.poll(replicas, patient).toHaveLength(1)
  const [old] = replicas()
  const logs = cli.start(["--host", shop, "logs", "-f", "server"])
  await expect.poll(logs.stdout, patient).toContain(`${old}:server | `)
  kubectl("delete", "pod", basename(old))
  await expect.poll(replicas, patient).toEqual([expect.stringContaining("/shop-")])
  const [only] = replicas()
  await expect.poll(logs.stdout, patient).toContain(`${only}:server | `)
  logs.child.kill()
  await expectShell(cli, only)

  // A pod that runs, or has yet to, is a host even if it does not answer. One that has ended or is terminating is none.
  const stubborn = { name: "stubborn", image: "shop", command: ["sleep", "infinity"] }
  createPod("leaving", { containers: [stubborn], terminationGracePeriodSeconds: 3600 })
  createPod("unplaced", { containers: [stubborn], nodeSelector: { disk: "none" } })
  createPod("ended", { containers: [{ ...stubborn, command: ["sleep", "0"] }], restartPolicy: "Never" })
  await fails(shop, /leaving is down.*no daemon and no stack[^]*unplaced is down.*does not have a host assigned/)
  await expect.poll(() => phaseOf("ended"), patient).toBe("Succeeded")
  kubectl("delete", "pod", "leaving", "unplaced", "--wait=false")
  await reaches(shop, [only])
  await fails("k8s://default/leaving", /nothing runs/)
  expect(phaseOf("leaving")).toBe("Running")

  createPod("pair", {
    containers: [
      { name: "sidecar", image: "idle" },
      { name: "main", image: "shop" },
    ],
  })
  await reaches("k8s://default/pair#main", ["k8s://default/pair#main"])
  await fails("k8s://default/pair", /"sidecar".*install ptyard and Node there/)
  await fails("k8s://default/pair#other", /container other is not valid/)

  // The rights that the manual names are needed, and are enough.
  const guest = { KUBECONFIG: kubeconfigOf("guest") }
  const grant = (verb, resource) => {
    kubectl("create", "role", verb, `--verb=${verb}`, `--resource=${resource}`)
    kubectl("create", "rolebinding", verb, `--role=${verb}`, "--user=guest")
  }
  await fails(only, /kubectl was denied.*Unauthorized/, { KUBECONFIG: kubeconfigOf("unknown") })
  await fails(only, /kubectl was denied.*"guest" cannot list resource "pods"/, guest)
  grant("list", "pods")
  await fails(only, /"guest" cannot get resource "pods"/, guest)
  grant("get", "pods")
  await fails(only, /"guest" cannot create resource "pods\/exec"/, guest)
  grant("create", "pods/exec")
  await reaches(only, [only], guest)
})
