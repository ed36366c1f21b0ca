export function startBenchmarkView(): void {}
