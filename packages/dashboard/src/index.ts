export { Dashboard, type DashboardOptions, NoTerminal } from "./dashboard.ts"
