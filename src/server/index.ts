export {
  type Answer,
  type AskOptions,
  type QueryServer,
  type QueryServerOptions,
  queryServer,
} from './query-server.js'
