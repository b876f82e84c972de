/** A file's name need not be UTF-8, so a copy keeps names as their bytes. */
import { isUtf8 } from "node:buffer";
import type { Stats } from "node:fs";
import { lstat } from "node:fs/promises";
import { relative, sep } from "node:path";

/** A path below the project's root, with `/` between its parts and one character for each byte. The root is "". */
export type Name = string;

export function nameOf(root: string, path: string): Name {
	return Buffer.from(relative(root, path).replaceAll(sep, "/")).toString("latin1");
}

export function bytesOf(name: Name): Buffer {
	return Buffer.from(name, "latin1");
}

export function pathOf(root: string, name: Name): Buffer {
	return Buffer.concat([Buffer.from(root), bytesOf(name && `/${name}`)]);
}

export function childOf(folder: Name, child: Name): Name {
	return folder ? `${folder}/${child}` : child;
}

/** As people read it. Bytes that are no UTF-8 are written as `\xff`, so that two such names stay apart. */
export function labelOf(name: Name, isFolder = false): string {
	const bytes = bytesOf(name);
	const label = isUtf8(bytes)
		? bytes.toString()
		: name.replace(/[\x80-\xff]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16)}`);
	return isFolder ? `${label || "."}/` : label;
}

/** The folders that lead to it, the outermost first, without the root. */
export function parentsOf(name: Name): Name[] {
	return [...name.matchAll(/\//g)].map(({ index }) => name.slice(0, index));
}

/** The `.git` that it is, or lies in. */
export function repositoryOf(name: Name): Name | undefined {
	return /^(?:[^/]+\/)*?\.git(?=\/|$)/i.exec(name)?.[0];
}

/** Whether it stays below the root on this system. Windows also parts folders by `\`, and drops dots and spaces at the end. */
export function isName(value: unknown): boolean {
	if (typeof value !== "string" || value.includes("\0") || /[\u0100-\uffff]/.test(value)) return false;
	const forbidden = process.platform === "win32" ? /^[. ]*$|[\\:]/ : /^\.{0,2}$/;
	return value.split("/").every((part) => !forbidden.test(part));
}

/** Follows no link at the end. Nothing means that nothing is there. */
export function statsAt(path: Buffer | string): Promise<Stats | undefined> {
	return lstat(path).catch((error: NodeJS.ErrnoException) => {
		if (error.code === "ENOENT" || error.code === "ENOTDIR") return undefined;
		throw error;
	});
}
