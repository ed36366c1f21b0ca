export type { Answer, AskOptions } from './desk.js'
export { type QueryServer, type QueryServerOptions, queryServer } from './query-server.js'
