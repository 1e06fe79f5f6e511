/** This release. A test keeps it equal to the packages' versions. */
export const version = "0.3.0"
