export { Dashboard, type DashboardOptions, NoTerminal } from "./dashboard.ts"
export { Terminal, type TerminalProps } from "./embed/terminal.tsx"
