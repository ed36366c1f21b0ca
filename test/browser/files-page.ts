export { histogram } from 'laplace-dp'
export { readInto, toCsv } from 'laplace-dp/files'
