/** This release. A test keeps it equal to the packages' versions. */
export const version = "0.2.0"

/** Whether another version of ptyard comes before this one. */
export const isOlder = (other: string): boolean => other.localeCompare(version, "en", { numeric: true }) < 0
