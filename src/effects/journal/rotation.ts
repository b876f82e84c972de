/** A log that has grown too large becomes `<name>.1`, in place of the one before. */
import { rename, stat } from "node:fs/promises";

export function rotatedPath(path: string): string {
	return `${path}.1`;
}

export async function sizeOf(path: string): Promise<number> {
	return (await stat(path).catch(() => undefined))?.size ?? 0;
}

/** Returns the size of what is at the path afterwards, which is 0 if nothing is. */
export async function rotate(path: string, mostBytes: number): Promise<number> {
	const bytes = await sizeOf(path);
	if (bytes <= mostBytes) return bytes;
	await rename(path, rotatedPath(path));
	return 0;
}
