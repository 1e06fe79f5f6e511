// The sessions that have given up their names, and are kept only for their logs. They have no actor and no screen.
import { SessionNotFound } from "../../domain/errors.ts"
import type { Info } from "../../domain/info.ts"
import { isCalled } from "../../domain/names.ts"
import type { SessionRecord } from "../../store/record.ts"
import type { SessionFiles } from "../../store/session-files.ts"
import { archivedRecord } from "./records.ts"

export interface Archived {
  readonly info: Info
  readonly files: SessionFiles
}

export const makeArchive = () => {
  const archived = new Map<string, Archived>()
  const list = () => Array.from(archived.values(), ({ info }) => info)

  return {
    list,
    get: (id: string): Archived | undefined => archived.get(id),
    add: (ended: SessionRecord, files: SessionFiles): void => {
      const record = archivedRecord(ended)
      files.save(record)
      files.close()
      archived.set(record.info.id, { info: record.info, files })
    },
    delete: (id: string): void => {
      archived.get(id)?.files.delete()
      archived.delete(id)
    },
    /** A better error than "no session" for an id or a name that an archived session had. */
    explain: (error: SessionNotFound): SessionNotFound => {
      const { id } = error
      const found = list().findLast((info) => isCalled(info, id))
      if (!found) return error
      const message =
        found.id === id
          ? `the session "${found.name}" is archived, and only its log can be read`
          : `${error.message}; an earlier one is archived as ${found.id}, and "logs --previous" prints its log`
      return new SessionNotFound({ id, message })
    },
  }
}
