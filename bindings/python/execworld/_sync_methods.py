# Generated from `execworld schema` by scripts/generate. Do not edit.
# flake8: noqa: E501
"""Every plain method."""
from __future__ import annotations

from ._handle import Handle, Namespace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any, Literal

    from . import _sync as native, types
    from ._codec import Buffer, Text


class Delayed(Namespace):
    def held(
        self,
        *,
        point: Literal['either', 'before', 'after'] | None = None,
        name: Text | None = None,
        at_least: int | None = None,
        timeout: float | None = None,
    ) -> types.HeldList:
        """Lists the ops that a delayed world holds.

        Args:
            point: Only those held at this point.
            name: A method, or a prefix such as fs.*. By default all.
            at_least: Wait until so many match.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: types.HeldList = self.call('delayed.held', point=point, name=name, at_least=at_least, timeout=timeout)
        return answer

    def hold(
        self,
        *,
        points: Literal['none', 'before', 'after', 'both'] | None = None,
        name: Text | None = None,
        past_cancel: bool | None = None,
        timeout: float | None = None,
    ) -> None:
        """Holds the coming ops of that name until they are released.

        Args:
            points: Hold them before their effect, after it, at both points, or no more.
            name: A method, or a prefix such as fs.*. By default all.
            past_cancel: A cancel does not end a hold after the effect.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        self.call('delayed.hold', points=points, name=name, past_cancel=past_cancel, timeout=timeout)

    def release(
        self,
        *,
        id: int | None = None,
        timeout: float | None = None,
    ) -> None:
        """Lets a held op go on.

        Args:
            id: The held op. By default all.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        self.call('delayed.release', id=id, timeout=timeout)

    def fail(
        self,
        id: int,
        *,
        code: Literal['ok', 'invalid', 'no_memory', 'unsupported', 'cancelled', 'timed_out', 'closed', 'busy', 'limit', 'not_found', 'exists', 'not_directory', 'not_regular', 'not_empty', 'not_text', 'too_large', 'no_space', 'permission_denied', 'policy_denied', 'sandbox_unavailable', 'stale_version', 'no_match', 'ambiguous', 'exec_not_found', 'exec_failed', 'protocol', 'disconnected', 'outcome_unknown', 'io', 'refused'] | None = None,
        timeout: float | None = None,
    ) -> None:
        """Fails a held op.

        Args:
            id: The held op.
            code: The failure to report.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        self.call('delayed.fail', id=id, code=code, timeout=timeout)

    def inject(
        self,
        *,
        points: Literal['none', 'before', 'after', 'both'] | None = None,
        name: Text | None = None,
        code: Literal['ok', 'invalid', 'no_memory', 'unsupported', 'cancelled', 'timed_out', 'closed', 'busy', 'limit', 'not_found', 'exists', 'not_directory', 'not_regular', 'not_empty', 'not_text', 'too_large', 'no_space', 'permission_denied', 'policy_denied', 'sandbox_unavailable', 'stale_version', 'no_match', 'ambiguous', 'exec_not_found', 'exec_failed', 'protocol', 'disconnected', 'outcome_unknown', 'io', 'refused'] | None = None,
        nth: int | None = None,
        timeout: float | None = None,
    ) -> None:
        """Has a coming op fail.

        Args:
            points: Fail it either before or after its effect.
            name: A method, or a prefix such as fs.*. By default all.
            code: The failure to report.
            nth: Which of the coming ops with that name. By default 1.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        self.call('delayed.inject', points=points, name=name, code=code, nth=nth, timeout=timeout)

    def disconnect(
        self,
        *,
        timeout: float | None = None,
    ) -> None:
        """Loses the connection, for good.

        Args:
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        self.call('delayed.disconnect', timeout=timeout)


class Fs(Namespace):
    def resolve(
        self,
        path: Text,
        *,
        no_follow: bool | None = None,
        cwd: Text | None = None,
        timeout: float | None = None,
    ) -> types.Path:
        """Gives the canonical path, also of a file that is missing.

        Args:
            path: The path.
            no_follow: If the last component is a symlink, mean the link itself.
            cwd: Where relative paths start. By default the world's cwd.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: types.Path = self.call('fs.resolve', path=path, no_follow=no_follow, cwd=cwd, timeout=timeout)
        return answer

    def stat(
        self,
        path: Text,
        *,
        no_follow: bool | None = None,
        cwd: Text | None = None,
        timeout: float | None = None,
    ) -> types.Stat:
        """Describes a path. Absence is a result, not an error.

        Args:
            path: The path.
            no_follow: If the last component is a symlink, mean the link itself.
            cwd: Where relative paths start. By default the world's cwd.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: types.Stat = self.call('fs.stat', path=path, no_follow=no_follow, cwd=cwd, timeout=timeout)
        return answer

    def read(
        self,
        path: Text,
        *,
        binary: bool | None = None,
        cwd: Text | None = None,
        encoding: Text | None = None,
        max_bytes: int | None = None,
        offset: int | None = None,
        length: int | None = None,
        timeout: float | None = None,
    ) -> types.Content:
        """Reads a whole file, or a range of its bytes.

        Args:
            path: The file.
            binary: Give the exact bytes, in place of text.
            cwd: Where relative paths start. By default the world's cwd.
            encoding: The file's encoding, by its iconv name. By default UTF-8, or UTF-16 with a BOM.
            max_bytes: A larger result is too_large. By default 64 MiB, or no limit for a stream.
            offset: With binary: start here.
            length: With binary: stop after this many bytes.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: types.Content = self.call('fs.read', path=path, binary=binary, cwd=cwd, encoding=encoding, max_bytes=max_bytes, offset=offset, length=length, timeout=timeout)
        return answer

    def open_read(
        self,
        path: Text,
        *,
        binary: bool | None = None,
        cwd: Text | None = None,
        encoding: Text | None = None,
        max_bytes: int | None = None,
        offset: int | None = None,
        length: int | None = None,
        timeout: float | None = None,
    ) -> native.Stream:
        """Opens a file as a stream. The result has no data.

        Args:
            path: The file.
            binary: Give the exact bytes, in place of text.
            cwd: Where relative paths start. By default the world's cwd.
            encoding: The file's encoding, by its iconv name. By default UTF-8, or UTF-16 with a BOM.
            max_bytes: A larger result is too_large. By default 64 MiB, or no limit for a stream.
            offset: With binary: start here.
            length: With binary: stop after this many bytes.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: native.Stream = self.call('fs.open_read', path=path, binary=binary, cwd=cwd, encoding=encoding, max_bytes=max_bytes, offset=offset, length=length, timeout=timeout)
        return answer

    def read_lines(
        self,
        path: Text,
        *,
        max_line_bytes: int | None = None,
        cwd: Text | None = None,
        encoding: Text | None = None,
        first: int | None = None,
        count: int | None = None,
        max_bytes: int | None = None,
        timeout: float | None = None,
    ) -> types.Page:
        """Reads a page of text lines.

        Args:
            path: The file.
            max_line_bytes: A longer line is cut. By default 65,536.
            cwd: Where relative paths start. By default the world's cwd.
            encoding: The file's encoding, by its iconv name. By default UTF-8, or UTF-16 with a BOM.
            first: The first line, counted from 1. By default 1.
            count: How many lines. By default 2,000.
            max_bytes: The page ends early to stay within this. By default 4,194,304.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: types.Page = self.call('fs.read_lines', path=path, max_line_bytes=max_line_bytes, cwd=cwd, encoding=encoding, first=first, count=count, max_bytes=max_bytes, timeout=timeout)
        return answer

    def list(
        self,
        path: Text,
        *,
        max_entries: int | None = None,
        cwd: Text | None = None,
        cursor: Text | None = None,
        timeout: float | None = None,
    ) -> types.Listing:
        """Lists one level of a directory.

        Args:
            path: The directory.
            max_entries: The most entries in one result. By default 10,000.
            cwd: Where relative paths start. By default the world's cwd.
            cursor: Go on from an earlier listing.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: types.Listing = self.call('fs.list', path=path, max_entries=max_entries, cwd=cwd, cursor=cursor, timeout=timeout)
        return answer

    def watch(
        self,
        path: Text,
        *,
        max_queued: int | None = None,
        cwd: Text | None = None,
        recursive: bool | None = None,
        no_ignore: bool | None = None,
        timeout: float | None = None,
    ) -> native.Watch:
        """Watches a file, a directory's children or a tree.

        Args:
            path: A file, even an absent one, or a directory.
            max_queued: Distinct paths held before they give way to a rescan. By default 1,024, or in a tree 65,536.
            cwd: Where relative paths start. By default the world's cwd.
            recursive: Watch the whole tree, but for .git and what is ignored.
            no_ignore: In a tree, heed no ignore rules.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: native.Watch = self.call('fs.watch', path=path, max_queued=max_queued, cwd=cwd, recursive=recursive, no_ignore=no_ignore, timeout=timeout)
        return answer

    def write(
        self,
        path: Text,
        content: str | Buffer,
        *,
        if_absent: bool | None = None,
        cwd: Text | None = None,
        policy: types.Policy | Mapping[str, Any] | None = None,
        encoding: Text | None = None,
        if_version: Text | None = None,
        bom: bool | None = None,
        in_place: bool | None = None,
        no_sync: bool | None = None,
        mode: int | None = None,
        with_diff: bool | None = None,
        with_old: bool | None = None,
        timeout: float | None = None,
    ) -> types.Change:
        """Creates or replaces a file atomically, and creates its parents.

        Args:
            path: The file.
            content: Text, or exact bytes.
            if_absent: Fail with exists if anything is already there.
            cwd: Where relative paths start. By default the world's cwd.
            policy: The policy for this call, within the world's.
            encoding: An iconv name for the text. By default the old file's BOM decides, else UTF-8.
            if_version: Fail with stale_version unless the file still has this version.
            bom: Put a BOM before the text.
            in_place: Keep the inode. That is not atomic, but the space is reserved first.
            no_sync: Do not wait for the disk: still atomic, but perhaps lost with the power.
            mode: The permission bits of a new file, before the umask. By default 0o666.
            with_diff: Give a unified diff with the result.
            with_old: Give the old content with the result.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: types.Change = self.call('fs.write', path=path, content=content, if_absent=if_absent, cwd=cwd, policy=policy, encoding=encoding, if_version=if_version, bom=bom, in_place=in_place, no_sync=no_sync, mode=mode, with_diff=with_diff, with_old=with_old, timeout=timeout)
        return answer

    def open_write(
        self,
        path: Text,
        *,
        if_absent: bool | None = None,
        cwd: Text | None = None,
        policy: types.Policy | Mapping[str, Any] | None = None,
        text: Text | None = None,
        data: str | Buffer | None = None,
        encoding: Text | None = None,
        if_version: Text | None = None,
        bom: bool | None = None,
        in_place: bool | None = None,
        no_sync: bool | None = None,
        mode: int | None = None,
        with_diff: bool | None = None,
        with_old: bool | None = None,
        timeout: float | None = None,
    ) -> native.Stream:
        """Writes a file from a stream. Only the stream's end publishes it.

        Args:
            path: The file.
            if_absent: Fail with exists if anything is already there.
            cwd: Where relative paths start. By default the world's cwd.
            policy: The policy for this call, within the world's.
            text: The content as text, to be stored in the file's encoding.
            data: The content as exact bytes, in place of text.
            encoding: An iconv name for the text. By default the old file's BOM decides, else UTF-8.
            if_version: Fail with stale_version unless the file still has this version.
            bom: Put a BOM before the text.
            in_place: Keep the inode. That is not atomic, but the space is reserved first.
            no_sync: Do not wait for the disk: still atomic, but perhaps lost with the power.
            mode: The permission bits of a new file, before the umask. By default 0o666.
            with_diff: Give a unified diff with the result.
            with_old: Give the old content with the result.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: native.Stream = self.call('fs.open_write', path=path, if_absent=if_absent, cwd=cwd, policy=policy, text=text, data=data, encoding=encoding, if_version=if_version, bom=bom, in_place=in_place, no_sync=no_sync, mode=mode, with_diff=with_diff, with_old=with_old, timeout=timeout)
        return answer

    def edit(
        self,
        path: Text,
        old_text: Text | None = None,
        new_text: Text | None = None,
        *,
        in_place: bool | None = None,
        cwd: Text | None = None,
        policy: types.Policy | Mapping[str, Any] | None = None,
        replacements: Sequence[types.Replacement | Mapping[str, Any]] | None = None,
        encoding: Text | None = None,
        if_version: Text | None = None,
        max_bytes: int | None = None,
        all: bool | None = None,
        no_sync: bool | None = None,
        with_diff: bool | None = None,
        with_old: bool | None = None,
        timeout: float | None = None,
    ) -> types.Change:
        """Replaces literal text, all or nothing. No byte outside a match changes.

        Args:
            path: The file.
            old_text: The literal text to find. LF also matches CRLF.
            new_text: What replaces it, in the line endings of the old text.
            in_place: Keep the inode. That is not atomic, but the space is reserved first.
            cwd: Where relative paths start. By default the world's cwd.
            policy: The policy for this call, within the world's.
            replacements: Several replacements in place of one, each matched in the old content.
            encoding: The file's encoding, by its iconv name. By default UTF-8, or UTF-16 with a BOM.
            if_version: Fail with stale_version unless the file still has this version.
            max_bytes: A larger file is too_large. By default 268,435,456.
            all: Replace every match, in place of exactly one.
            no_sync: Do not wait for the disk: still atomic, but perhaps lost with the power.
            with_diff: Give a unified diff with the result.
            with_old: Give the old content with the result.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: types.Change = self.call('fs.edit', path=path, old_text=old_text, new_text=new_text, in_place=in_place, cwd=cwd, policy=policy, replacements=replacements, encoding=encoding, if_version=if_version, max_bytes=max_bytes, all=all, no_sync=no_sync, with_diff=with_diff, with_old=with_old, timeout=timeout)
        return answer

    def mkdir(
        self,
        path: Text,
        *,
        if_absent: bool | None = None,
        cwd: Text | None = None,
        policy: types.Policy | Mapping[str, Any] | None = None,
        mode: int | None = None,
        timeout: float | None = None,
    ) -> None:
        """Creates a directory and its parents.

        Args:
            path: The directory.
            if_absent: Fail with exists if the directory is already there.
            cwd: Where relative paths start. By default the world's cwd.
            policy: The policy for this call, within the world's.
            mode: The permission bits, before the umask. By default 0o777.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        self.call('fs.mkdir', path=path, if_absent=if_absent, cwd=cwd, policy=policy, mode=mode, timeout=timeout)

    def remove(
        self,
        path: Text,
        *,
        recursive: bool | None = None,
        cwd: Text | None = None,
        policy: types.Policy | Mapping[str, Any] | None = None,
        if_version: Text | None = None,
        timeout: float | None = None,
    ) -> None:
        """Removes a file, a link or a directory. It follows no link and enters no mount.

        Args:
            path: What to remove.
            recursive: Remove a directory with all that is in it.
            cwd: Where relative paths start. By default the world's cwd.
            policy: The policy for this call, within the world's.
            if_version: Fail with stale_version unless it still has this version.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        self.call('fs.remove', path=path, recursive=recursive, cwd=cwd, policy=policy, if_version=if_version, timeout=timeout)

    def rename(
        self,
        from_: Text,
        to: Text,
        *,
        no_replace: bool | None = None,
        cwd: Text | None = None,
        policy: types.Policy | Mapping[str, Any] | None = None,
        if_version: Text | None = None,
        across_mounts: bool | None = None,
        timeout: float | None = None,
    ) -> None:
        """Moves a file, a link or a directory.

        Args:
            from_: The source.
            to: The target. Its parents are created.
            no_replace: Fail with exists if anything is at the target.
            cwd: Where relative paths start. By default the world's cwd.
            policy: The policy for this call, within the world's.
            if_version: For a rename: fail with stale_version unless the source still has this version.
            across_mounts: For a rename: between mounts, copy and then remove.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        self.call('fs.rename', from_=from_, to=to, no_replace=no_replace, cwd=cwd, policy=policy, if_version=if_version, across_mounts=across_mounts, timeout=timeout)

    def copy(
        self,
        from_: Text,
        to: Text,
        *,
        no_replace: bool | None = None,
        cwd: Text | None = None,
        policy: types.Policy | Mapping[str, Any] | None = None,
        if_version: Text | None = None,
        across_mounts: bool | None = None,
        timeout: float | None = None,
    ) -> types.Change:
        """Copies a file, and publishes the copy as a write does.

        Args:
            from_: The source.
            to: The target. Its parents are created.
            no_replace: Fail with exists if anything is at the target.
            cwd: Where relative paths start. By default the world's cwd.
            policy: The policy for this call, within the world's.
            if_version: For a rename: fail with stale_version unless the source still has this version.
            across_mounts: For a rename: between mounts, copy and then remove.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: types.Change = self.call('fs.copy', from_=from_, to=to, no_replace=no_replace, cwd=cwd, policy=policy, if_version=if_version, across_mounts=across_mounts, timeout=timeout)
        return answer

    def chmod(
        self,
        path: Text,
        mode: int,
        *,
        cwd: Text | None = None,
        policy: types.Policy | Mapping[str, Any] | None = None,
        timeout: float | None = None,
    ) -> None:
        """Sets the mode of a file or a directory.

        Args:
            path: The file or directory.
            mode: The permission bits, taken as they are: 0 is no access.
            cwd: Where relative paths start. By default the world's cwd.
            policy: The policy for this call, within the world's.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        self.call('fs.chmod', path=path, mode=mode, cwd=cwd, policy=policy, timeout=timeout)

    def symlink(
        self,
        path: Text,
        target: Text,
        *,
        cwd: Text | None = None,
        policy: types.Policy | Mapping[str, Any] | None = None,
        timeout: float | None = None,
    ) -> None:
        """Creates a symlink and its parents.

        Args:
            path: The link to create.
            target: What it points to, stored as given.
            cwd: Where relative paths start. By default the world's cwd.
            policy: The policy for this call, within the world's.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        self.call('fs.symlink', path=path, target=target, cwd=cwd, policy=policy, timeout=timeout)

    def copy_tree(
        self,
        from_: Text,
        to: Text,
        *,
        no_replace: bool | None = None,
        cwd: Text | None = None,
        policy: types.Policy | Mapping[str, Any] | None = None,
        no_sync: bool | None = None,
        timeout: float | None = None,
    ) -> types.Copied:
        """Copies a directory with all that it holds, and keeps modes, times and links.

        Args:
            from_: The source. A symlink is copied as one, unless a slash follows it.
            to: The target. A directory that is there is merged into.
            no_replace: Fail with exists if anything is at the target.
            cwd: Where relative paths start. By default the world's cwd.
            policy: The policy for this call, within the world's.
            no_sync: Do not wait for the disk: still atomic, but perhaps lost with the power.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: types.Copied = self.call('fs.copy_tree', from_=from_, to=to, no_replace=no_replace, cwd=cwd, policy=policy, no_sync=no_sync, timeout=timeout)
        return answer

    def find(
        self,
        path: Text | None = None,
        *,
        max_entries: int | None = None,
        cwd: Text | None = None,
        globs: Sequence[Text] | None = None,
        cursor: Text | None = None,
        hidden: bool | None = None,
        no_ignore: bool | None = None,
        follow: bool | None = None,
        max_depth: int | None = None,
        sort: Literal['path', 'mtime'] | None = None,
        threads: int | None = None,
        max_bytes: int | None = None,
        type: Literal['file', 'directory', 'symlink', 'any'] | None = None,
        paths_only: bool | None = None,
        timeout: float | None = None,
    ) -> types.Found:
        """Lists the files of a tree, less those that are ignored.

        Args:
            path: Where to start, which results begin with. By default the cwd.
            max_entries: The most entries in a page. By default 1,000.
            cwd: Where relative paths start. By default the world's cwd.
            globs: Only files that match, as in a .gitignore with braces. ! leaves out.
            cursor: Go on from an earlier result of the same call.
            hidden: Also names that start with a dot, except .git.
            no_ignore: Also what git's rules and .ignore files leave out.
            follow: A symlink stands for its target.
            max_depth: 1 for the start's own entries. By default no limit.
            sort: In path order, or newest first.
            threads: The most threads. By default one for each processor.
            max_bytes: A page ends once it takes this much memory. By default 4,194,304.
            type: What to list.
            paths_only: Leave sizes and times at 0, which is quicker.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: types.Found = self.call('fs.find', path=path, max_entries=max_entries, cwd=cwd, globs=globs, cursor=cursor, hidden=hidden, no_ignore=no_ignore, follow=follow, max_depth=max_depth, sort=sort, threads=threads, max_bytes=max_bytes, type=type, paths_only=paths_only, timeout=timeout)
        return answer

    def search(
        self,
        pattern: Text,
        *,
        max_matches: int | None = None,
        paths: Sequence[Text] | None = None,
        cwd: Text | None = None,
        globs: Sequence[Text] | None = None,
        cursor: Text | None = None,
        hidden: bool | None = None,
        no_ignore: bool | None = None,
        follow: bool | None = None,
        max_depth: int | None = None,
        sort: Literal['path', 'mtime'] | None = None,
        threads: int | None = None,
        max_bytes: int | None = None,
        literal: bool | None = None,
        ignore_case: bool | None = None,
        word: bool | None = None,
        multiline: bool | None = None,
        before: int | None = None,
        after: int | None = None,
        files_only: bool | None = None,
        counts: bool | None = None,
        max_line_bytes: int | None = None,
        timeout: float | None = None,
    ) -> types.Matches:
        """Searches the text files of a tree, less those that are ignored.

        Args:
            pattern: A PCRE2 regular expression.
            max_matches: The most matches in a page. By default 1,000.
            paths: Files and directories, in turn. By default the cwd.
            cwd: Where relative paths start. By default the world's cwd.
            globs: Only files that match, as in a .gitignore with braces. ! leaves out.
            cursor: Go on from an earlier result of the same call.
            hidden: Also names that start with a dot, except .git.
            no_ignore: Also what git's rules and .ignore files leave out.
            follow: A symlink stands for its target.
            max_depth: 1 for the start's own entries. By default no limit.
            sort: In path order, or newest first.
            threads: The most threads. By default one for each processor.
            max_bytes: A page ends once it takes this much memory. By default 4,194,304.
            literal: The pattern is plain text.
            ignore_case: Upper and lower case are alike, in any script.
            word: No letter, digit or _ may be next to a match.
            multiline: A match may span lines.
            before: Lines of context before each match, at most 1,000.
            after: Lines of context after each match, at most 1,000.
            files_only: Give only the first match of each file.
            counts: Give only the first match of each file, with its count.
            max_line_bytes: A longer line is cut around its match. By default 1,024.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: types.Matches = self.call('fs.search', pattern=pattern, max_matches=max_matches, paths=paths, cwd=cwd, globs=globs, cursor=cursor, hidden=hidden, no_ignore=no_ignore, follow=follow, max_depth=max_depth, sort=sort, threads=threads, max_bytes=max_bytes, literal=literal, ignore_case=ignore_case, word=word, multiline=multiline, before=before, after=after, files_only=files_only, counts=counts, max_line_bytes=max_line_bytes, timeout=timeout)
        return answer

    def apply(
        self,
        changes: Sequence[types.FileChange | Mapping[str, Any]],
        *,
        dry_run: bool | None = None,
        cwd: Text | None = None,
        policy: types.Policy | Mapping[str, Any] | None = None,
        if_version: Text | None = None,
        max_bytes: int | None = None,
        max_undo_bytes: int | None = None,
        max_diff_bytes: int | None = None,
        undo_mode: Literal['if_small', 'required', 'none'] | None = None,
        no_diff: bool | None = None,
        no_sync: bool | None = None,
        timeout: float | None = None,
    ) -> types.Applied:
        """Changes many files at once, all or nothing, and gives a diff and an undo.

        Args:
            changes: The changes. Each sees the files as those before it have left them.
            dry_run: Check everything and give the result, but change nothing.
            cwd: Where relative paths start. By default the world's cwd.
            policy: The policy for this call, within the world's.
            if_version: The version from a dry run: do exactly what it showed, or fail as stale_version.
            max_bytes: The most that the files to edit or copy may hold together. By default 268,435,456.
            max_undo_bytes: The most old content that the undo may hold. By default 16,777,216.
            max_diff_bytes: A longer diff is left out. By default 16,777,216.
            undo_mode: Whether to give an undo. If one is required and would be too large, nothing changes.
            no_diff: Leave out the diff, and the counts of lines.
            no_sync: Do not wait for the disk: a power cut may then damage the files.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: types.Applied = self.call('fs.apply', changes=changes, dry_run=dry_run, cwd=cwd, policy=policy, if_version=if_version, max_bytes=max_bytes, max_undo_bytes=max_undo_bytes, max_diff_bytes=max_diff_bytes, undo_mode=undo_mode, no_diff=no_diff, no_sync=no_sync, timeout=timeout)
        return answer


class Port(Namespace):
    def connect(
        self,
        port: int | None = None,
        *,
        path: Text | None = None,
        cwd: Text | None = None,
        policy: types.Policy | Mapping[str, Any] | None = None,
        timeout: float | None = None,
    ) -> native.Stream:
        """Connects to a TCP port or a Unix socket in the world, as a program there would.

        Args:
            port: A TCP port on the world's 127.0.0.1, or failing that on its ::1.
            path: A Unix socket, in place of a port.
            cwd: Where relative paths start. By default the world's cwd.
            policy: The policy for this call, within the world's.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: native.Stream = self.call('port.connect', port=port, path=path, cwd=cwd, policy=policy, timeout=timeout)
        return answer

    def check(
        self,
        port: int | None = None,
        *,
        path: Text | None = None,
        cwd: Text | None = None,
        policy: types.Policy | Mapping[str, Any] | None = None,
        timeout: float | None = None,
    ) -> None:
        """Fails if the policy would refuse such a connection, but connects to nothing.

        Args:
            port: A TCP port on the world's 127.0.0.1, or failing that on its ::1.
            path: A Unix socket, in place of a port.
            cwd: Where relative paths start. By default the world's cwd.
            policy: The policy for this call, within the world's.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        self.call('port.check', port=port, path=path, cwd=cwd, policy=policy, timeout=timeout)

    def forward(
        self,
        port: int | None = None,
        *,
        path: Text | None = None,
        cwd: Text | None = None,
        policy: types.Policy | Mapping[str, Any] | None = None,
        local_port: int | None = None,
        timeout: float | None = None,
    ) -> native.Forward:
        """Listens on the host's loopback, and joins each client to a server in the world.

        Args:
            port: A TCP port on the world's 127.0.0.1, or failing that on its ::1.
            path: A Unix socket, in place of a port.
            cwd: Where relative paths start. By default the world's cwd.
            policy: The policy for this call, within the world's.
            local_port: The host's port to listen on. By default any that is free.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: native.Forward = self.call('port.forward', port=port, path=path, cwd=cwd, policy=policy, local_port=local_port, timeout=timeout)
        return answer


class Remote(Namespace):
    def link(
        self,
        *,
        wait: bool | None = None,
        after: int | None = None,
        timeout: float | None = None,
    ) -> types.Link:
        """Tells the state of a world's link. A local world is always up.

        Args:
            wait: Wait until it has changed, or the link is lost.
            after: Where to count from: 0, or an earlier changes.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: types.Link = self.call('remote.link', wait=wait, after=after, timeout=timeout)
        return answer


class Sandbox(Namespace):
    def denied_hosts(
        self,
        *,
        wait: bool | None = None,
        after: int | None = None,
        timeout: float | None = None,
    ) -> types.Denials:
        """Lists the hosts that the proxy has refused, also while the commands still run.

        Args:
            wait: Wait until there is one to tell of.
            after: Where to start: 0, or an earlier next.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: types.Denials = self.call('sandbox.denied_hosts', wait=wait, after=after, timeout=timeout)
        return answer

    def allow_host(
        self,
        host: Text,
        *,
        policy: types.Policy | Mapping[str, Any] | None = None,
        timeout: float | None = None,
    ) -> None:
        """Allows one more host to running and later commands, within the ceiling.

        Args:
            host: A host, as in a policy's allow_hosts.
            policy: The policy of the commands that it is for. By default the world's.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        self.call('sandbox.allow_host', host=host, policy=policy, timeout=timeout)

    def infer_denials(
        self,
        *,
        output: str | Buffer | None = None,
        cwd: Text | None = None,
        policy: types.Policy | Mapping[str, Any] | None = None,
        timeout: float | None = None,
    ) -> types.Denials:
        """Finds the denials that a program's error messages point to.

        Args:
            output: What a program printed.
            cwd: Where it ran. By default the world's cwd.
            policy: The policy that it ran under. By default the world's.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: types.Denials = self.call('sandbox.infer_denials', output=output, cwd=cwd, policy=policy, timeout=timeout)
        return answer


class ForwardMethods(Handle):
    info: types.Forwarding
    """What opening it gave."""

    def next(
        self,
        *,
        timeout: float | None = None,
    ) -> types.ForwardFailure:
        """Waits until a client's connection in the world is refused, or breaks.

        Args:
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: types.ForwardFailure = self.call('forward.next', timeout=timeout)
        return answer

    def drain(
        self,
        *,
        timeout: float | None = None,
    ) -> None:
        """Frees the port, and waits for the replies that are still on their way.

        Args:
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        self.call('forward.drain', timeout=timeout)


class FramesMethods(Handle):
    def read(
        self,
        *,
        timeout: float | None = None,
    ) -> types.Frame:
        """Waits for the next whole frame, or the end.

        Args:
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: types.Frame = self.call('frames.read', timeout=timeout)
        return answer

    def write(
        self,
        data: str | Buffer,
        *,
        timeout: float | None = None,
    ) -> None:
        """Writes one frame.

        Args:
            data: The payload.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        self.call('frames.write', data=data, timeout=timeout)

    def end(
        self,
        *,
        timeout: float | None = None,
    ) -> None:
        """Ends the writing direction.

        Args:
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        self.call('frames.end', timeout=timeout)


class LspMethods(Handle):
    info: types.LspServer
    """What opening it gave."""

    def request(
        self,
        method: Text,
        params: Any = None,
        *,
        timeout: float | None = None,
    ) -> types.LspReply:
        """Tells the server of every change so far, and sends a request.

        Args:
            method: The protocol's method, such as textDocument/hover.
            params: Its parameters: an object or an array.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: types.LspReply = self.call('lsp.request', method=method, params=params, timeout=timeout)
        return answer

    def notify(
        self,
        method: Text,
        params: Any = None,
        *,
        timeout: float | None = None,
    ) -> None:
        """Sends a notification.

        Args:
            method: The protocol's method, such as textDocument/hover.
            params: Its parameters: an object or an array.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        self.call('lsp.notify', method=method, params=params, timeout=timeout)

    def next(
        self,
        *,
        timeout: float | None = None,
    ) -> types.LspEvent:
        """Waits for the oldest event. A cancelled call loses nothing.

        Args:
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: types.LspEvent = self.call('lsp.next', timeout=timeout)
        return answer

    def respond(
        self,
        id: Text,
        *,
        result: Any = None,
        error: Any = None,
        timeout: float | None = None,
    ) -> None:
        """Answers one of the server's requests.

        Args:
            id: The id from the request's event.
            result: The answer.
            error: An error object, in place of a result.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        self.call('lsp.respond', id=id, result=result, error=error, timeout=timeout)

    def open_document(
        self,
        path: Text,
        *,
        cwd: Text | None = None,
        language: Text | None = None,
        encoding: Text | None = None,
        text: Text | None = None,
        timeout: float | None = None,
    ) -> types.LspDocument:
        """Opens a file on the server, whose copy then follows the file.

        Args:
            path: The file.
            cwd: Where relative paths start. By default the world's cwd.
            language: Its languageId. By default its extension decides.
            encoding: The file's encoding, by its iconv name. By default UTF-8, or UTF-16 with a BOM.
            text: Unsaved text to use in place of the file's, until it is opened again without any.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: types.LspDocument = self.call('lsp.open_document', path=path, cwd=cwd, language=language, encoding=encoding, text=text, timeout=timeout)
        return answer

    def close_document(
        self,
        path: Text,
        *,
        cwd: Text | None = None,
        language: Text | None = None,
        encoding: Text | None = None,
        text: Text | None = None,
        timeout: float | None = None,
    ) -> None:
        """Closes a document on the server.

        Args:
            path: The file.
            cwd: Where relative paths start. By default the world's cwd.
            language: Its languageId. By default its extension decides.
            encoding: The file's encoding, by its iconv name. By default UTF-8, or UTF-16 with a BOM.
            text: Unsaved text to use in place of the file's, until it is opened again without any.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        self.call('lsp.close_document', path=path, cwd=cwd, language=language, encoding=encoding, text=text, timeout=timeout)

    def diagnostics(
        self,
        path: Text,
        *,
        recheck: bool | None = None,
        cwd: Text | None = None,
        language: Text | None = None,
        encoding: Text | None = None,
        quiet: float | None = None,
        timeout: float | None = None,
    ) -> types.LspDiagnosis:
        """Gives a file's current diagnostics. No answer is a timeout, never an empty list.

        Args:
            path: The file.
            recheck: Check afresh, after a change to a file that is ignored or outside the root.
            cwd: Where relative paths start. By default the world's cwd.
            language: Its languageId, if it is not open yet.
            encoding: The file's encoding, by its iconv name. By default UTF-8, or UTF-16 with a BOM.
            quiet: How long to wait for more from a server that gives no better sign. In seconds. By default 2.
            timeout: Give up after this time. In seconds. By default 60.
        """
        answer: types.LspDiagnosis = self.call('lsp.diagnostics', path=path, recheck=recheck, cwd=cwd, language=language, encoding=encoding, quiet=quiet, timeout=timeout)
        return answer

    def apply(
        self,
        edit: Any,
        *,
        dry_run: bool | None = None,
        path: Text | None = None,
        cwd: Text | None = None,
        id: Text | None = None,
        policy: types.Policy | Mapping[str, Any] | None = None,
        if_version: Text | None = None,
        max_bytes: int | None = None,
        max_undo_bytes: int | None = None,
        max_diff_bytes: int | None = None,
        undo_mode: Literal['if_small', 'required', 'none'] | None = None,
        no_diff: bool | None = None,
        no_sync: bool | None = None,
        unchecked: bool | None = None,
        timeout: float | None = None,
    ) -> types.Applied:
        """Applies a server's edit as one change set, if its positions still hold.

        Args:
            edit: A WorkspaceEdit, an object with an edit, or an array of TextEdits.
            dry_run: Check everything and give the result, but change nothing.
            path: The file that an array of TextEdits is for.
            cwd: Where relative paths start. By default the world's cwd.
            id: The workspace/applyEdit request to answer with the outcome.
            policy: The policy for this call, within the world's.
            if_version: The version from a dry run: do exactly what it showed, or fail as stale_version.
            max_bytes: The most that the files to edit or copy may hold together. By default 268,435,456.
            max_undo_bytes: The most old content that the undo may hold. By default 16,777,216.
            max_diff_bytes: A longer diff is left out. By default 16,777,216.
            undo_mode: Whether to give an undo. If one is required and would be too large, nothing changes.
            no_diff: Leave out the diff, and the counts of lines.
            no_sync: Do not wait for the disk: a power cut may then damage the files.
            unchecked: Apply it although its files have changed, or have a BOM.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: types.Applied = self.call('lsp.apply', edit=edit, dry_run=dry_run, path=path, cwd=cwd, id=id, policy=policy, if_version=if_version, max_bytes=max_bytes, max_undo_bytes=max_undo_bytes, max_diff_bytes=max_diff_bytes, undo_mode=undo_mode, no_diff=no_diff, no_sync=no_sync, unchecked=unchecked, timeout=timeout)
        return answer

    def shutdown(
        self,
        *,
        timeout: float | None = None,
    ) -> types.LspEnding:
        """Asks the server to leave, ends what is left, and waits until it is gone.

        Args:
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: types.LspEnding = self.call('lsp.shutdown', timeout=timeout)
        return answer


class ProcessMethods(Handle):
    info: types.Spawned
    """What opening it gave."""

    def wait(
        self,
        *,
        event: Literal['exit', 'output_end', 'quiescent'] | None = None,
        timeout: float | None = None,
    ) -> types.Status:
        """Waits for the end. A non-zero exit is a result, not an error.

        Args:
            event: What to wait for: the root's exit, also the end of its output, or also that nothing is left.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: types.Status = self.call('process.wait', event=event, timeout=timeout)
        return answer

    def terminate(
        self,
        *,
        timeout: float | None = None,
    ) -> types.Status:
        """Ends all its processes with TERM, the grace and KILL, and waits until they are gone.

        Args:
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: types.Status = self.call('process.terminate', timeout=timeout)
        return answer

    def signal(
        self,
        signal: int,
        *,
        target: Literal['root', 'range'] | None = None,
        timeout: float | None = None,
    ) -> None:
        """Sends a signal.

        Args:
            signal: The signal's Linux number.
            target: The root process alone, or all that descend from it too.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        self.call('process.signal', signal=signal, target=target, timeout=timeout)

    def members(
        self,
        *,
        timeout: float | None = None,
    ) -> types.Members:
        """Lists its live processes.

        Args:
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: types.Members = self.call('process.members', timeout=timeout)
        return answer

    def output(
        self,
        *,
        channel: Literal['stdin', 'stdout', 'stderr', 'control'] | None = None,
        offset: int | None = None,
        max_bytes: int | None = None,
        wait: Literal['now', 'more', 'end'] | None = None,
        text: bool | None = None,
        timeout: float | None = None,
    ) -> types.Output:
        """Reads collected output, consuming nothing.

        Args:
            channel: Either stdout, the default, or stderr.
            offset: Where to start in the whole stream: 0, or an earlier next_offset.
            max_bytes: The most to give. By default all that is kept.
            wait: Answer at once, when there is more, or at the end.
            text: Never cut a UTF-8 character.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: types.Output = self.call('process.output', channel=channel, offset=offset, max_bytes=max_bytes, wait=wait, text=text, timeout=timeout)
        return answer

    def ports(
        self,
        *,
        wait: bool | None = None,
        port: int | None = None,
        timeout: float | None = None,
    ) -> types.Ports:
        """Lists the TCP ports on which its processes listen, or waits for one.

        Args:
            wait: Wait until there is one to list.
            port: List only this one. By default any.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: types.Ports = self.call('process.ports', wait=wait, port=port, timeout=timeout)
        return answer

    def frames(
        self,
        *,
        max_queued: int | None = None,
        max_bytes: int | None = None,
        timeout: float | None = None,
    ) -> native.Frames:
        """Takes over a process's control channel, for messages that start with their length.

        Args:
            max_queued: The most writes that may be pending. By default 256.
            max_bytes: The largest payload, either way. By default 1,048,576.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: native.Frames = self.call('frames.open', max_queued=max_queued, max_bytes=max_bytes, timeout=timeout)
        return answer


class ShellMethods(Handle):
    def run(
        self,
        command: Text,
        *,
        no_poll: bool | None = None,
        timeout: float | None = None,
        until: Text | None = None,
    ) -> types.ShellReply:
        """Runs a command, until it is done or waits for input.

        Args:
            command: Any bash source, of any length.
            no_poll: Do not count a program that only polls the terminal as waiting.
            timeout: Then the state is running, and nothing is killed. By default never. In seconds.
            until: Reply once this text appears, and not for a program that polls.
        """
        answer: types.ShellReply = self.call('shell.run', command=command, no_poll=no_poll, timeout=timeout, until=until)
        return answer

    def send(
        self,
        text: Text | None = None,
        *,
        no_poll: bool | None = None,
        timeout: float | None = None,
        keys: Sequence[Text] | None = None,
        paste: bool | None = None,
        until: Text | None = None,
    ) -> types.ShellReply:
        """Types to the running command, and waits again.

        Args:
            text: Text to type as it is.
            no_poll: Do not count a program that only polls the terminal as waiting.
            timeout: Then the state is running, and nothing is killed. By default never. In seconds.
            keys: Keys to press after the text, such as Enter, Up, F1 or C-d.
            paste: Mark the text as a paste, if the program has asked for that.
            until: Reply once this text appears, and not for a program that polls.
        """
        answer: types.ShellReply = self.call('shell.send', text=text, no_poll=no_poll, timeout=timeout, keys=keys, paste=paste, until=until)
        return answer

    def wait(
        self,
        *,
        no_poll: bool | None = None,
        timeout: float | None = None,
        until: Text | None = None,
        until_output: bool | None = None,
        preempt: bool | None = None,
    ) -> types.ShellReply:
        """Waits again for the running command.

        Args:
            no_poll: Do not count a program that only polls the terminal as waiting.
            timeout: Then the state is running, and nothing is killed. By default never. In seconds.
            until: Reply once this text appears, and not for a program that polls.
            until_output: The same for any new text.
            preempt: First end a pending turn, as its timeout would.
        """
        answer: types.ShellReply = self.call('shell.wait', no_poll=no_poll, timeout=timeout, until=until, until_output=until_output, preempt=preempt)
        return answer

    def interrupt(
        self,
        *,
        no_poll: bool | None = None,
        timeout: float | None = None,
        until: Text | None = None,
        until_output: bool | None = None,
        preempt: bool | None = None,
    ) -> types.ShellReply:
        """Sends SIGINT to the running command, and waits again.

        Args:
            no_poll: Do not count a program that only polls the terminal as waiting.
            timeout: Then the state is running, and nothing is killed. By default never. In seconds.
            until: Reply once this text appears, and not for a program that polls.
            until_output: The same for any new text.
            preempt: First end a pending turn, as its timeout would.
        """
        answer: types.ShellReply = self.call('shell.interrupt', no_poll=no_poll, timeout=timeout, until=until, until_output=until_output, preempt=preempt)
        return answer

    def screen(
        self,
        *,
        timeout: float | None = None,
    ) -> types.Screen:
        """Gives what a person would see.

        Args:
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: types.Screen = self.call('shell.screen', timeout=timeout)
        return answer

    def scrollback(
        self,
        *,
        max_lines: int | None = None,
        first_line: int | None = None,
        timeout: float | None = None,
    ) -> types.Scrollback:
        """Gives a page of earlier text, consuming nothing.

        Args:
            max_lines: The most lines in the page. By default 200.
            first_line: Counted from 1 at the shell's start. By default the page ends the text.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: types.Scrollback = self.call('shell.scrollback', max_lines=max_lines, first_line=first_line, timeout=timeout)
        return answer

    def resize(
        self,
        rows: int,
        columns: int,
        *,
        timeout: float | None = None,
    ) -> None:
        """Changes the size of the shell's terminal.

        Args:
            rows: The height, from 2 to 1,000.
            columns: The width, from 2 to 1,000.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        self.call('shell.resize', rows=rows, columns=columns, timeout=timeout)

    def terminate(
        self,
        *,
        timeout: float | None = None,
    ) -> None:
        """Ends the shell and all that it started, and waits until they are gone.

        Args:
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        self.call('shell.terminate', timeout=timeout)

    def kill(
        self,
        *,
        no_poll: bool | None = None,
        timeout: float | None = None,
        until: Text | None = None,
        until_output: bool | None = None,
        preempt: bool | None = None,
    ) -> types.ShellReply:
        """Kills the running command and all that it started, and keeps the shell and its earlier jobs.

        Args:
            no_poll: Do not count a program that only polls the terminal as waiting.
            timeout: Then the state is running, and nothing is killed. By default never. In seconds.
            until: Reply once this text appears, and not for a program that polls.
            until_output: The same for any new text.
            preempt: First end a pending turn, as its timeout would.
        """
        answer: types.ShellReply = self.call('shell.kill', no_poll=no_poll, timeout=timeout, until=until, until_output=until_output, preempt=preempt)
        return answer

    def spawn(
        self,
        argv: Sequence[Text],
        *,
        lifetime: Literal['root', 'handle'] | None = None,
        cwd: Text | None = None,
        policy: types.Policy | Mapping[str, Any] | None = None,
        env: Mapping[str, Text] | Sequence[str] | None = None,
        unset: Sequence[Text] | None = None,
        env_base: Literal['scrubbed', 'whole', 'empty'] | None = None,
        control: bool | None = None,
        stdin_mode: Literal['default', 'null', 'stream', 'collect', 'inherit', 'merge'] | None = None,
        stdout_mode: Literal['default', 'null', 'stream', 'collect', 'inherit', 'merge'] | None = None,
        stderr_mode: Literal['default', 'null', 'stream', 'collect', 'inherit', 'merge'] | None = None,
        spill: bool | None = None,
        input: str | Buffer | None = None,
        head_bytes: int | None = None,
        tail_bytes: int | None = None,
        spill_bytes: int | None = None,
        timeout: float | None = None,
        grace: float | None = None,
        rlimits: Sequence[types.Rlimit | Mapping[str, Any]] | None = None,
        keep_spill: bool | None = None,
        rows: int | None = None,
        columns: int | None = None,
        term: Text | None = None,
        spill_overflow: bool | None = None,
        stderr_head_bytes: int | None = None,
        stderr_tail_bytes: int | None = None,
        stderr_spill_bytes: int | None = None,
    ) -> native.Process:
        """Starts a program of its own with the shell's directory and exported variables.

        Args:
            argv: The program, looked up in the child's PATH, and its arguments.
            lifetime: Whether leftovers end with the root process, or live until terminate or close.
            cwd: Where relative paths start. By default the world's cwd.
            policy: The policy for this call, within the world's.
            env: Variables to set, each as NAME=value.
            unset: Names to take out of the base environment.
            env_base: The environment to start from. Scrubbed is the world's without credentials.
            control: Give the child a duplex stream on descriptor 7.
            stdin_mode: Where stdin comes from. By default input, or else nothing.
            stdout_mode: Where stdout goes. By default it is collected, or on a terminal is a stream.
            stderr_mode: Where stderr goes. By default it is collected. Merge sends it into stdout.
            spill: Also keep each collected stream whole in a private file.
            input: All of stdin.
            head_bytes: How much to collect from the start, or -1 for none. By default 65,536.
            tail_bytes: How much to collect from the end, or -1 for none. By default 1,048,576.
            spill_bytes: A longer stream withdraws its spill file. By default 268,435,456.
            timeout: Terminate it all after this time. By default never. In seconds.
            grace: The time from TERM to KILL, or -1 for none. In seconds. By default 2.
            rlimits: Resource limits for each process.
            keep_spill: When the handle closes, leave each spill file whose path was given.
            rows: The height of a terminal. By default 24.
            columns: The width of a terminal. By default 80.
            term: A terminal's TERM. By default xterm-256color.
            spill_overflow: As spill, but only for a stream that outgrows its head and tail.
            stderr_head_bytes: In place of head_bytes, for stderr.
            stderr_tail_bytes: In place of tail_bytes, for stderr.
            stderr_spill_bytes: In place of spill_bytes, for stderr.
        """
        answer: native.Process = self.call('shell.spawn', argv=argv, lifetime=lifetime, cwd=cwd, policy=policy, env=env, unset=unset, env_base=env_base, control=control, stdin_mode=stdin_mode, stdout_mode=stdout_mode, stderr_mode=stderr_mode, spill=spill, input=input, head_bytes=head_bytes, tail_bytes=tail_bytes, spill_bytes=spill_bytes, timeout=timeout, grace=grace, rlimits=rlimits, keep_spill=keep_spill, rows=rows, columns=columns, term=term, spill_overflow=spill_overflow, stderr_head_bytes=stderr_head_bytes, stderr_tail_bytes=stderr_tail_bytes, stderr_spill_bytes=stderr_spill_bytes)
        return answer

    def ports(
        self,
        *,
        wait: bool | None = None,
        port: int | None = None,
        timeout: float | None = None,
    ) -> types.Ports:
        """Lists the TCP ports on which its commands and jobs listen, or waits for one.

        Args:
            wait: Wait until there is one to list.
            port: List only this one. By default any.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: types.Ports = self.call('shell.ports', wait=wait, port=port, timeout=timeout)
        return answer


class StreamMethods(Handle):
    info: types.Content | None
    """What opening it gave."""

    def read_chunk(
        self,
        *,
        max_bytes: int | None = None,
        timeout: float | None = None,
    ) -> types.Chunk:
        """Waits for some bytes, or the end. A cancelled read loses none.

        Args:
            max_bytes: The most to give at once. By default 65,536.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: types.Chunk = self.call('stream.read', max_bytes=max_bytes, timeout=timeout)
        return answer

    def write(
        self,
        data: str | Buffer,
        *,
        timeout: float | None = None,
    ) -> types.Written:
        """Writes bytes, and waits until all are in.

        Args:
            data: The bytes to write.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: types.Written = self.call('stream.write', data=data, timeout=timeout)
        return answer

    def end(
        self,
        *,
        timeout: float | None = None,
    ) -> types.Change:
        """Ends the writing direction. On a streamed file, this publishes it.

        Args:
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: types.Change = self.call('stream.end', timeout=timeout)
        return answer


class TerminalMethods(ProcessMethods):
    info: types.Spawned
    """What opening it gave."""

    def write(
        self,
        data: str | Buffer,
        *,
        timeout: float | None = None,
    ) -> types.Written:
        """Types bytes.

        Args:
            data: The bytes to write.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: types.Written = self.call('terminal.write', data=data, timeout=timeout)
        return answer

    def resize(
        self,
        rows: int,
        columns: int,
        *,
        timeout: float | None = None,
    ) -> None:
        """Changes the terminal's size.

        Args:
            rows: The height, from 1 to 65,535.
            columns: The width, from 1 to 65,535.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        self.call('terminal.resize', rows=rows, columns=columns, timeout=timeout)

    def inspect(
        self,
        *,
        timeout: float | None = None,
    ) -> types.TerminalState:
        """Says what is in the foreground, and whether it waits for input.

        Args:
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: types.TerminalState = self.call('terminal.inspect', timeout=timeout)
        return answer

    def wait_input(
        self,
        *,
        no_poll: bool | None = None,
        timeout: float | None = None,
    ) -> types.TerminalState:
        """Waits until a program waits for input.

        Args:
            no_poll: Do not count a program that only polls the terminal.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: types.TerminalState = self.call('terminal.wait_input', no_poll=no_poll, timeout=timeout)
        return answer

    def signal_foreground(
        self,
        signal: int,
        *,
        timeout: float | None = None,
    ) -> types.Signalled:
        """Sends a signal to the foreground process group.

        Args:
            signal: The signal's Linux number.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: types.Signalled = self.call('terminal.signal', signal=signal, timeout=timeout)
        return answer

    def kill(
        self,
        *,
        spare: Sequence[types.Member | Mapping[str, Any]] | None = None,
        timeout: float | None = None,
    ) -> None:
        """Kills the foreground and all other members, except the root and those to spare.

        Args:
            spare: Members to leave alone, with all that belongs to them.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        self.call('terminal.kill', spare=spare, timeout=timeout)


class WatchMethods(Handle):
    def next(
        self,
        *,
        timeout: float | None = None,
    ) -> types.WatchEvents:
        """Waits until something has changed. A cancelled call loses nothing.

        Args:
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: types.WatchEvents = self.call('watch.next', timeout=timeout)
        return answer

    def poll(
        self,
        *,
        timeout: float | None = None,
    ) -> types.WatchEvents:
        """Gives every change made before the call, without waiting for any.

        Args:
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: types.WatchEvents = self.call('watch.poll', timeout=timeout)
        return answer


class WorldMethods(Handle):
    @property
    def delayed(self) -> Delayed:
        return Delayed(self)

    @property
    def fs(self) -> Fs:
        return Fs(self)

    @property
    def port(self) -> Port:
        return Port(self)

    @property
    def remote(self) -> Remote:
        return Remote(self)

    @property
    def sandbox(self) -> Sandbox:
        return Sandbox(self)

    def spawn(
        self,
        argv: Sequence[Text],
        *,
        lifetime: Literal['root', 'handle'] | None = None,
        cwd: Text | None = None,
        policy: types.Policy | Mapping[str, Any] | None = None,
        env: Mapping[str, Text] | Sequence[str] | None = None,
        unset: Sequence[Text] | None = None,
        env_base: Literal['scrubbed', 'whole', 'empty'] | None = None,
        control: bool | None = None,
        stdin_mode: Literal['default', 'null', 'stream', 'collect', 'inherit', 'merge'] | None = None,
        stdout_mode: Literal['default', 'null', 'stream', 'collect', 'inherit', 'merge'] | None = None,
        stderr_mode: Literal['default', 'null', 'stream', 'collect', 'inherit', 'merge'] | None = None,
        spill: bool | None = None,
        input: str | Buffer | None = None,
        head_bytes: int | None = None,
        tail_bytes: int | None = None,
        spill_bytes: int | None = None,
        timeout: float | None = None,
        grace: float | None = None,
        rlimits: Sequence[types.Rlimit | Mapping[str, Any]] | None = None,
        keep_spill: bool | None = None,
        rows: int | None = None,
        columns: int | None = None,
        term: Text | None = None,
        spill_overflow: bool | None = None,
        stderr_head_bytes: int | None = None,
        stderr_tail_bytes: int | None = None,
        stderr_spill_bytes: int | None = None,
    ) -> native.Process:
        """Starts a program. Its handle stands for it and all that descends from it.

        Args:
            argv: The program, looked up in the child's PATH, and its arguments.
            lifetime: Whether leftovers end with the root process, or live until terminate or close.
            cwd: Where relative paths start. By default the world's cwd.
            policy: The policy for this call, within the world's.
            env: Variables to set, each as NAME=value.
            unset: Names to take out of the base environment.
            env_base: The environment to start from. Scrubbed is the world's without credentials.
            control: Give the child a duplex stream on descriptor 7.
            stdin_mode: Where stdin comes from. By default input, or else nothing.
            stdout_mode: Where stdout goes. By default it is collected, or on a terminal is a stream.
            stderr_mode: Where stderr goes. By default it is collected. Merge sends it into stdout.
            spill: Also keep each collected stream whole in a private file.
            input: All of stdin.
            head_bytes: How much to collect from the start, or -1 for none. By default 65,536.
            tail_bytes: How much to collect from the end, or -1 for none. By default 1,048,576.
            spill_bytes: A longer stream withdraws its spill file. By default 268,435,456.
            timeout: Terminate it all after this time. By default never. In seconds.
            grace: The time from TERM to KILL, or -1 for none. In seconds. By default 2.
            rlimits: Resource limits for each process.
            keep_spill: When the handle closes, leave each spill file whose path was given.
            rows: The height of a terminal. By default 24.
            columns: The width of a terminal. By default 80.
            term: A terminal's TERM. By default xterm-256color.
            spill_overflow: As spill, but only for a stream that outgrows its head and tail.
            stderr_head_bytes: In place of head_bytes, for stderr.
            stderr_tail_bytes: In place of tail_bytes, for stderr.
            stderr_spill_bytes: In place of spill_bytes, for stderr.
        """
        answer: native.Process = self.call('process.spawn', argv=argv, lifetime=lifetime, cwd=cwd, policy=policy, env=env, unset=unset, env_base=env_base, control=control, stdin_mode=stdin_mode, stdout_mode=stdout_mode, stderr_mode=stderr_mode, spill=spill, input=input, head_bytes=head_bytes, tail_bytes=tail_bytes, spill_bytes=spill_bytes, timeout=timeout, grace=grace, rlimits=rlimits, keep_spill=keep_spill, rows=rows, columns=columns, term=term, spill_overflow=spill_overflow, stderr_head_bytes=stderr_head_bytes, stderr_tail_bytes=stderr_tail_bytes, stderr_spill_bytes=stderr_spill_bytes)
        return answer

    def which(
        self,
        program: Text,
        *,
        env_base: Literal['scrubbed', 'whole', 'empty'] | None = None,
        cwd: Text | None = None,
        env: Mapping[str, Text] | Sequence[str] | None = None,
        unset: Sequence[Text] | None = None,
        timeout: float | None = None,
    ) -> types.Path:
        """Finds the file that a spawn would run.

        Args:
            program: The name to look up.
            env_base: The environment to start from. Scrubbed is the world's without credentials.
            cwd: Where relative paths start. By default the world's cwd.
            env: Variables to set, each as NAME=value.
            unset: Names to take out of the base environment.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: types.Path = self.call('process.which', program=program, env_base=env_base, cwd=cwd, env=env, unset=unset, timeout=timeout)
        return answer

    def terminal(
        self,
        argv: Sequence[Text],
        *,
        lifetime: Literal['root', 'handle'] | None = None,
        cwd: Text | None = None,
        policy: types.Policy | Mapping[str, Any] | None = None,
        env: Mapping[str, Text] | Sequence[str] | None = None,
        unset: Sequence[Text] | None = None,
        env_base: Literal['scrubbed', 'whole', 'empty'] | None = None,
        control: bool | None = None,
        stdin_mode: Literal['default', 'null', 'stream', 'collect', 'inherit', 'merge'] | None = None,
        stdout_mode: Literal['default', 'null', 'stream', 'collect', 'inherit', 'merge'] | None = None,
        stderr_mode: Literal['default', 'null', 'stream', 'collect', 'inherit', 'merge'] | None = None,
        spill: bool | None = None,
        input: str | Buffer | None = None,
        head_bytes: int | None = None,
        tail_bytes: int | None = None,
        spill_bytes: int | None = None,
        timeout: float | None = None,
        grace: float | None = None,
        rlimits: Sequence[types.Rlimit | Mapping[str, Any]] | None = None,
        keep_spill: bool | None = None,
        rows: int | None = None,
        columns: int | None = None,
        term: Text | None = None,
        spill_overflow: bool | None = None,
        stderr_head_bytes: int | None = None,
        stderr_tail_bytes: int | None = None,
        stderr_spill_bytes: int | None = None,
    ) -> native.Terminal:
        """Starts a program on a new terminal, whose output is its stdout.

        Args:
            argv: The program, looked up in the child's PATH, and its arguments.
            lifetime: Whether leftovers end with the root process, or live until terminate or close.
            cwd: Where relative paths start. By default the world's cwd.
            policy: The policy for this call, within the world's.
            env: Variables to set, each as NAME=value.
            unset: Names to take out of the base environment.
            env_base: The environment to start from. Scrubbed is the world's without credentials.
            control: Give the child a duplex stream on descriptor 7.
            stdin_mode: Where stdin comes from. By default input, or else nothing.
            stdout_mode: Where stdout goes. By default it is collected, or on a terminal is a stream.
            stderr_mode: Where stderr goes. By default it is collected. Merge sends it into stdout.
            spill: Also keep each collected stream whole in a private file.
            input: All of stdin.
            head_bytes: How much to collect from the start, or -1 for none. By default 65,536.
            tail_bytes: How much to collect from the end, or -1 for none. By default 1,048,576.
            spill_bytes: A longer stream withdraws its spill file. By default 268,435,456.
            timeout: Terminate it all after this time. By default never. In seconds.
            grace: The time from TERM to KILL, or -1 for none. In seconds. By default 2.
            rlimits: Resource limits for each process.
            keep_spill: When the handle closes, leave each spill file whose path was given.
            rows: The height of a terminal. By default 24.
            columns: The width of a terminal. By default 80.
            term: A terminal's TERM. By default xterm-256color.
            spill_overflow: As spill, but only for a stream that outgrows its head and tail.
            stderr_head_bytes: In place of head_bytes, for stderr.
            stderr_tail_bytes: In place of tail_bytes, for stderr.
            stderr_spill_bytes: In place of spill_bytes, for stderr.
        """
        answer: native.Terminal = self.call('terminal.open', argv=argv, lifetime=lifetime, cwd=cwd, policy=policy, env=env, unset=unset, env_base=env_base, control=control, stdin_mode=stdin_mode, stdout_mode=stdout_mode, stderr_mode=stderr_mode, spill=spill, input=input, head_bytes=head_bytes, tail_bytes=tail_bytes, spill_bytes=spill_bytes, timeout=timeout, grace=grace, rlimits=rlimits, keep_spill=keep_spill, rows=rows, columns=columns, term=term, spill_overflow=spill_overflow, stderr_head_bytes=stderr_head_bytes, stderr_tail_bytes=stderr_tail_bytes, stderr_spill_bytes=stderr_spill_bytes)
        return answer

    def run(
        self,
        command: str | Sequence[Text],
        *,
        pty: bool | None = None,
        cwd: Text | None = None,
        timeout: float | None = None,
        unattended: bool | None = None,
        rendered: bool | None = None,
        lifetime: Literal['root', 'handle'] | None = None,
        policy: types.Policy | Mapping[str, Any] | None = None,
        env: Mapping[str, Text] | Sequence[str] | None = None,
        unset: Sequence[Text] | None = None,
        env_base: Literal['scrubbed', 'whole', 'empty'] | None = None,
        control: bool | None = None,
        stdin_mode: Literal['default', 'null', 'stream', 'collect', 'inherit', 'merge'] | None = None,
        stdout_mode: Literal['default', 'null', 'stream', 'collect', 'inherit', 'merge'] | None = None,
        stderr_mode: Literal['default', 'null', 'stream', 'collect', 'inherit', 'merge'] | None = None,
        spill: bool | None = None,
        input: str | Buffer | None = None,
        head_bytes: int | None = None,
        tail_bytes: int | None = None,
        spill_bytes: int | None = None,
        grace: float | None = None,
        rlimits: Sequence[types.Rlimit | Mapping[str, Any]] | None = None,
        keep_spill: bool | None = None,
        rows: int | None = None,
        columns: int | None = None,
        term: Text | None = None,
        spill_overflow: bool | None = None,
        stderr_head_bytes: int | None = None,
        stderr_tail_bytes: int | None = None,
        stderr_spill_bytes: int | None = None,
        check: bool | None = None,
    ) -> types.RunResult:
        """Runs a command, and waits until it and all that it started are gone.

        Args:
            command: A line for /bin/sh, or a program and its arguments.
            pty: Run it on a terminal. All output is then in out.
            cwd: Where relative paths start. By default the world's cwd.
            timeout: End it after this time, which is a result and not an error. By default never. In seconds.
            unattended: Keep pagers, editors, colour and credential prompts away.
            rendered: Give the text that a person would be left looking at.
            lifetime: Whether leftovers end with the root process, or live until terminate or close.
            policy: The policy for this call, within the world's.
            env: Variables to set, each as NAME=value.
            unset: Names to take out of the base environment.
            env_base: The environment to start from. Scrubbed is the world's without credentials.
            control: Give the child a duplex stream on descriptor 7.
            stdin_mode: Where stdin comes from. By default input, or else nothing.
            stdout_mode: Where stdout goes. By default it is collected, or on a terminal is a stream.
            stderr_mode: Where stderr goes. By default it is collected. Merge sends it into stdout.
            spill: Also keep each collected stream whole in a private file.
            input: All of stdin.
            head_bytes: How much to collect from the start, or -1 for none. By default 65,536.
            tail_bytes: How much to collect from the end, or -1 for none. By default 1,048,576.
            spill_bytes: A longer stream withdraws its spill file. By default 268,435,456.
            grace: The time from TERM to KILL, or -1 for none. In seconds. By default 2.
            rlimits: Resource limits for each process.
            keep_spill: When the handle closes, leave each spill file whose path was given.
            rows: The height of a terminal. By default 24.
            columns: The width of a terminal. By default 80.
            term: A terminal's TERM. By default xterm-256color.
            spill_overflow: As spill, but only for a stream that outgrows its head and tail.
            stderr_head_bytes: In place of head_bytes, for stderr.
            stderr_tail_bytes: In place of tail_bytes, for stderr.
            stderr_spill_bytes: In place of spill_bytes, for stderr.
            check: Fail unless the command exits with 0.
        """
        answer: types.RunResult = self.call('run', command=command, pty=pty, cwd=cwd, timeout=timeout, unattended=unattended, rendered=rendered, lifetime=lifetime, policy=policy, env=env, unset=unset, env_base=env_base, control=control, stdin_mode=stdin_mode, stdout_mode=stdout_mode, stderr_mode=stderr_mode, spill=spill, input=input, head_bytes=head_bytes, tail_bytes=tail_bytes, spill_bytes=spill_bytes, grace=grace, rlimits=rlimits, keep_spill=keep_spill, rows=rows, columns=columns, term=term, spill_overflow=spill_overflow, stderr_head_bytes=stderr_head_bytes, stderr_tail_bytes=stderr_tail_bytes, stderr_spill_bytes=stderr_spill_bytes, check=check)
        return answer

    def patch(
        self,
        content: str | Buffer,
        *,
        dry_run: bool | None = None,
        cwd: Text | None = None,
        policy: types.Policy | Mapping[str, Any] | None = None,
        encoding: Text | None = None,
        if_version: Text | None = None,
        max_bytes: int | None = None,
        max_undo_bytes: int | None = None,
        max_diff_bytes: int | None = None,
        undo_mode: Literal['if_small', 'required', 'none'] | None = None,
        no_diff: bool | None = None,
        no_sync: bool | None = None,
        reverse: bool | None = None,
        strip: int | None = None,
        binary: bool | None = None,
        timeout: float | None = None,
    ) -> types.Applied:
        """Applies a patch to any number of files, all or nothing.

        Args:
            content: Text, or exact bytes.
            dry_run: Check everything and give the result, but change nothing.
            cwd: Where relative paths start. By default the world's cwd.
            policy: The policy for this call, within the world's.
            encoding: The files' encoding, by its iconv name, where the patch is UTF-8 and they are not.
            if_version: The version from a dry run: do exactly what it showed, or fail as stale_version.
            max_bytes: The most that the files to edit or copy may hold together. By default 268,435,456.
            max_undo_bytes: The most old content that the undo may hold. By default 16,777,216.
            max_diff_bytes: A longer diff is left out. By default 16,777,216.
            undo_mode: Whether to give an undo. If one is required and would be too large, nothing changes.
            no_diff: Leave out the diff, and the counts of lines.
            no_sync: Do not wait for the disk: a power cut may then damage the files.
            reverse: Take the patch back.
            strip: Leading components to drop from each name in a unified diff, or -1 for none. By default one is dropped where it is a prefix, as a/ and b/ are.
            binary: Match and write exact bytes, whatever the files hold.
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: types.Applied = self.call('patch', content=content, dry_run=dry_run, cwd=cwd, policy=policy, encoding=encoding, if_version=if_version, max_bytes=max_bytes, max_undo_bytes=max_undo_bytes, max_diff_bytes=max_diff_bytes, undo_mode=undo_mode, no_diff=no_diff, no_sync=no_sync, reverse=reverse, strip=strip, binary=binary, timeout=timeout)
        return answer

    def shell(
        self,
        *,
        env_base: Literal['scrubbed', 'whole', 'empty'] | None = None,
        cwd: Text | None = None,
        policy: types.Policy | Mapping[str, Any] | None = None,
        env: Mapping[str, Text] | Sequence[str] | None = None,
        unset: Sequence[Text] | None = None,
        program: Text | None = None,
        startup_files: Sequence[Text] | None = None,
        timeout: float | None = None,
        head_bytes: int | None = None,
        scrollback_bytes: int | None = None,
        rows: int | None = None,
        columns: int | None = None,
        unattended: bool | None = None,
        rendered: bool | None = None,
        restart: bool | None = None,
        spill: bool | None = None,
        spill_bytes: int | None = None,
    ) -> native.Shell:
        """Starts a persistent bash, whose directory, variables and jobs last between commands.

        Args:
            env_base: The environment to start from. Scrubbed is the world's without credentials.
            cwd: Where relative paths start. By default the world's cwd.
            policy: The policy for this call, within the world's.
            env: Variables to set, each as NAME=value.
            unset: Names to take out of the base environment.
            program: The bash to run. By default the one in PATH.
            startup_files: Files to source first, such as ~/.bashrc.
            timeout: The time for bash to start and source them. In seconds. By default 10.
            head_bytes: How much to keep from the start of a long reply, or -1 for none. By default 65,536.
            scrollback_bytes: How much of the latest text to keep. By default 1,048,576.
            rows: The height, from 2 to 1,000. By default 24.
            columns: The width, from 2 to 1,000. By default 80.
            unattended: Keep pagers, editors, colour and credential prompts away, and use UTF-8.
            rendered: Give the text that a person would be left looking at.
            restart: When bash exits, go on in a new one with the same directory and exported variables.
            spill: When a reply drops text, keep all of it in a file.
            spill_bytes: A longer text gets no file. By default 268,435,456.
        """
        answer: native.Shell = self.call('shell.open', env_base=env_base, cwd=cwd, policy=policy, env=env, unset=unset, program=program, startup_files=startup_files, timeout=timeout, head_bytes=head_bytes, scrollback_bytes=scrollback_bytes, rows=rows, columns=columns, unattended=unattended, rendered=rendered, restart=restart, spill=spill, spill_bytes=spill_bytes)
        return answer

    def lsp(
        self,
        argv: Sequence[Text],
        *,
        max_pending: int | None = None,
        root: Text | None = None,
        capabilities: Any = None,
        options: Any = None,
        handled: Sequence[Text] | None = None,
        start: float | None = None,
        shutdown: float | None = None,
        max_message_bytes: int | None = None,
        max_queued_bytes: int | None = None,
        max_documents: int | None = None,
        edits: bool | None = None,
        no_watch: bool | None = None,
        lifetime: Literal['root', 'handle'] | None = None,
        cwd: Text | None = None,
        policy: types.Policy | Mapping[str, Any] | None = None,
        env: Mapping[str, Text] | Sequence[str] | None = None,
        unset: Sequence[Text] | None = None,
        env_base: Literal['scrubbed', 'whole', 'empty'] | None = None,
        control: bool | None = None,
        stdin_mode: Literal['default', 'null', 'stream', 'collect', 'inherit', 'merge'] | None = None,
        stdout_mode: Literal['default', 'null', 'stream', 'collect', 'inherit', 'merge'] | None = None,
        stderr_mode: Literal['default', 'null', 'stream', 'collect', 'inherit', 'merge'] | None = None,
        spill: bool | None = None,
        input: str | Buffer | None = None,
        head_bytes: int | None = None,
        tail_bytes: int | None = None,
        spill_bytes: int | None = None,
        timeout: float | None = None,
        grace: float | None = None,
        rlimits: Sequence[types.Rlimit | Mapping[str, Any]] | None = None,
        keep_spill: bool | None = None,
        rows: int | None = None,
        columns: int | None = None,
        term: Text | None = None,
        spill_overflow: bool | None = None,
        stderr_head_bytes: int | None = None,
        stderr_tail_bytes: int | None = None,
        stderr_spill_bytes: int | None = None,
    ) -> native.Lsp:
        """Starts and initialises a language server.

        Args:
            argv: The server, which speaks on its stdin and stdout.
            max_pending: The most calls on the handle at once. By default 1,024.
            root: Its workspace folder and cwd. By default the world's cwd.
            capabilities: ClientCapabilities in place of the default ones.
            options: Its initializationOptions.
            handled: The methods of the server's requests that the host answers.
            start: The time for its answer to initialize. In seconds. By default 30.
            shutdown: The time for it to leave when asked. In seconds. By default 2.
            max_message_bytes: The largest message or document. By default 67,108,864.
            max_queued_bytes: The room for events that nobody has taken. By default 16,777,216.
            max_documents: The most documents open at once. By default 1,024.
            edits: The host applies edits: say so to the server, and pass on its workspace/applyEdit.
            no_watch: Do not watch the root for changes to files that are not open.
            lifetime: Whether leftovers end with the root process, or live until terminate or close.
            cwd: Where relative paths start. By default the world's cwd.
            policy: The policy for this call, within the world's.
            env: Variables to set, each as NAME=value.
            unset: Names to take out of the base environment.
            env_base: The environment to start from. Scrubbed is the world's without credentials.
            control: Give the child a duplex stream on descriptor 7.
            stdin_mode: Where stdin comes from. By default input, or else nothing.
            stdout_mode: Where stdout goes. By default it is collected, or on a terminal is a stream.
            stderr_mode: Where stderr goes. By default it is collected. Merge sends it into stdout.
            spill: Also keep each collected stream whole in a private file.
            input: All of stdin.
            head_bytes: How much to collect from the start, or -1 for none. By default 65,536.
            tail_bytes: How much to collect from the end, or -1 for none. By default 1,048,576.
            spill_bytes: A longer stream withdraws its spill file. By default 268,435,456.
            timeout: Terminate it all after this time. By default never. In seconds.
            grace: The time from TERM to KILL, or -1 for none. In seconds. By default 2.
            rlimits: Resource limits for each process.
            keep_spill: When the handle closes, leave each spill file whose path was given.
            rows: The height of a terminal. By default 24.
            columns: The width of a terminal. By default 80.
            term: A terminal's TERM. By default xterm-256color.
            spill_overflow: As spill, but only for a stream that outgrows its head and tail.
            stderr_head_bytes: In place of head_bytes, for stderr.
            stderr_tail_bytes: In place of tail_bytes, for stderr.
            stderr_spill_bytes: In place of spill_bytes, for stderr.
        """
        answer: native.Lsp = self.call('lsp.open', argv=argv, max_pending=max_pending, root=root, capabilities=capabilities, options=options, handled=handled, start=start, shutdown=shutdown, max_message_bytes=max_message_bytes, max_queued_bytes=max_queued_bytes, max_documents=max_documents, edits=edits, no_watch=no_watch, lifetime=lifetime, cwd=cwd, policy=policy, env=env, unset=unset, env_base=env_base, control=control, stdin_mode=stdin_mode, stdout_mode=stdout_mode, stderr_mode=stderr_mode, spill=spill, input=input, head_bytes=head_bytes, tail_bytes=tail_bytes, spill_bytes=spill_bytes, timeout=timeout, grace=grace, rlimits=rlimits, keep_spill=keep_spill, rows=rows, columns=columns, term=term, spill_overflow=spill_overflow, stderr_head_bytes=stderr_head_bytes, stderr_tail_bytes=stderr_tail_bytes, stderr_spill_bytes=stderr_spill_bytes)
        return answer

    def info(
        self,
        *,
        timeout: float | None = None,
    ) -> types.Info:
        """Gives the facts that hold for the world's life.

        Args:
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: types.Info = self.call('world.info', timeout=timeout)
        return answer

    def methods(
        self,
        *,
        timeout: float | None = None,
    ) -> types.MethodList:
        """Lists the methods that the world has.

        Args:
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        answer: types.MethodList = self.call('world.methods', timeout=timeout)
        return answer

    def shutdown(
        self,
        *,
        timeout: float | None = None,
    ) -> None:
        """Cancels the world's work and ends its processes, and waits until they are seen to be gone.

        Args:
            timeout: Cancel the call after this time, and raise TimeoutError. In seconds.
        """
        self.call('world.shutdown', timeout=timeout)
