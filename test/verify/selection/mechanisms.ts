// The real mechanisms and the known broken ones, at ε = 1 and sensitivity 1. Each maps values to an outcome.
import { aboveThreshold, discreteLaplace, noisyMax } from '../../../src/index.js'

export const EPSILON = 1
const SETTINGS = { epsilon: EPSILON, sensitivity: 1 }

export const picking = (options) => (values) => noisyMax(values, { ...SETTINGS, ...options }).join()

/** The answers as a string of 0 and 1, up to the last alarm. */
function answers(test, values, maxAlarms) {
  let text = ''
  for (let at = 0, alarms = 0; at < values.length && alarms < maxAlarms; at++) {
    const isAlarm = test(values[at])
    if (isAlarm) alarms++
    text += isAlarm ? '1' : '0'
  }
  return text
}

export const watching = (options) => (values) =>
  answers(aboveThreshold({ ...SETTINGS, threshold: 0, ...options }).test, values, options.maxAlarms ?? 1)

/** `aboveThreshold` for one alarm, with one of its parts left out. */
export function watchingWithout(part) {
  const share = EPSILON / (1 + 2 ** (2 / 3))
  const thresholdNoise = part === 'threshold noise' ? () => 0 : discreteLaplace(1 / share).sample
  const valueNoise = part === 'value noise' ? () => 0 : discreteLaplace(2 / (EPSILON - share)).sample
  return (values) => {
    const threshold = thresholdNoise()
    return answers((value) => value + valueNoise() >= threshold, values, part === 'limit' ? values.length : 1)
  }
}
