// A viewer's settings, saved state and notifications. Shared with the dashboard and the command; not public.
export { allNotifications, makeNotifier, type Notify } from "../client/notifier.ts"
export {
  allWorkspaces,
  readViewerState,
  type SavedLayout,
  type Split,
  type ViewerState,
  writeViewerState,
} from "../client/viewer-state.ts"
export {
  type Action as DashboardAction,
  type Keys as DashboardKeys,
  type Theme,
  yieldsItsKey,
} from "../settings/dashboard.ts"
export { defaultPath as settingsPath } from "../settings/path.ts"
export { defaultWorkspace } from "../domain/info.ts"
