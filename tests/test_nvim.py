"""Headless Neovim with the plugin, typed into as a user would."""

import re
from contextlib import suppress

import pynvim
import pytest

from goals import FALSE, HOPELESS, INDUCTION, MODELS_PROOF, NEEDS_A_MODEL, SQUARES, SWAP
from lean_project import REPOSITORY
from lsp_client import eventually
from model_server import THOUGHT

PLUGIN = REPOSITORY / "editors/nvim"
# Lean's own server runs too, and menus are answered by the text in `vim.g.choice`.
INIT = """
vim.opt.runtimepath:append([[%s]])
vim.lsp.config('leanls', { cmd = { 'lake', 'serve' }, filetypes = { 'lean' } })
_G.told, _G.stock = {}, { vim.notify, vim.ui.select }
vim.notify = function(message) table.insert(told, message) end
vim.ui.select = function(items, options, choose)
  choose(vim.iter(items):find(function(item)
    return vim.g.choice and vim.startswith(options.format_item(item), vim.g.choice)
  end))
end
"""


class Editor:
    def __init__(self, nvim):
        self.nvim = nvim

    def open(self, file, servers=1):
        self.nvim.command(f"edit {self.nvim.funcs.fnameescape(str(file))}")
        attached = "return #vim.lsp.get_clients({ bufnr = 0 })"
        eventually(lambda: self.nvim.exec_lua(attached) == servers)

    @property
    def text(self):
        return "\n".join(self.nvim.current.buffer[:]) + "\n"

    def choose(self, title):
        self.nvim.vars["choice"] = title
        self.nvim.input("/sorry<CR>gra")

    def ghost_text(self):
        namespace = self.nvim.api.get_namespaces()["nvim.lsp.inline_completion"]
        marks = self.nvim.api.buf_get_extmarks(0, namespace, 0, -1, {"details": True})
        lines = [line for *_, m in marks for line in [m["virt_text"], *m.get("virt_lines", [])]]
        return "\n".join(line[0][0] for line in lines)

    def told(self, words):
        eventually(lambda: any(words in message for message in self.nvim.exec_lua("return told")))


@pytest.fixture
def editor(project, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.chdir(project.root)
    (tmp_path / "init.lua").write_text(INIT % PLUGIN)
    command = ["nvim", "--embed", "--headless", "--clean", "-n", "-u", str(tmp_path / "init.lua")]
    nvim = pynvim.attach("child", argv=command)
    yield Editor(nvim)
    error = nvim.vvars["errmsg"]
    with suppress(EOFError):
        nvim.quit()
    nvim.close()
    assert not error


def test_nonnegativity_beside_leans_own_server(editor, project):
    editor.nvim.exec_lua("vim.lsp.enable('leanls')")
    editor.open(project.write(SQUARES), servers=2)

    def warns():
        return "sorry" in str(editor.nvim.exec_lua("return vim.diagnostic.get(0)"))

    eventually(warns)
    editor.choose("Prove nonnegativity")
    eventually(lambda: "llm_ineq" in editor.text)
    project.assert_accepted(editor.text)
    eventually(lambda: not warns())
    editor.nvim.input("u")
    eventually(lambda: editor.text == SQUARES)


def test_search_in_a_file_from_windows(editor, project):
    file = project.write("\ufeff" + INDUCTION.replace("\n", "\r\n"), "Déjà vu.lean")
    editor.open(file)
    editor.choose("Search for a proof")
    eventually(lambda: "sorry" not in editor.text)
    editor.nvim.command("write")
    assert not re.search(b"[^\r]\n|\r\r", file.read_bytes())
    project.assert_accepted(file.read_text(encoding="utf-8-sig"))


def test_ghost_text_with_its_thought(editor, project, model_server):
    model_server.tactics = [MODELS_PROOF]
    model_server.may_answer.clear()
    editor.open(project.write(NEEDS_A_MODEL))
    editor.nvim.input("/sorry<CR>C")
    eventually(editor.ghost_text)
    model_server.may_answer.set()
    proof = f"-- {THOUGHT}\n  {MODELS_PROOF}"
    eventually(lambda: editor.ghost_text() == proof)
    editor.nvim.input("<C-l>")
    eventually(lambda: editor.text == NEEDS_A_MODEL.replace("sorry", proof))
    project.assert_accepted(editor.text)


@pytest.mark.parametrize(("keys", "line"), [("s", "constructor"), ("x", "conx")])
def test_ghost_text_that_was_typed_into_is_not_repeated(editor, project, keys, line):
    editor.open(project.write(SWAP))
    editor.nvim.input("/sorry<CR>Ccon")
    eventually(lambda: editor.ghost_text() == "structor")
    editor.nvim.input(keys + "<C-l>")
    eventually(lambda: not editor.ghost_text())
    assert editor.text == SWAP.replace("sorry", line)


def test_each_proof_is_one_undo_step_and_a_counterexample_is_a_diagnostic(editor, project):
    text = "\n".join([SWAP, FALSE, INDUCTION])
    editor.open(project.write(text))
    editor.nvim.input(":Tiller fill<CR>ggO-- typed meanwhile")
    editor.told("Proved 2 of 3")
    assert editor.text.startswith("-- typed meanwhile\n")
    project.assert_accepted(editor.text, sorries=1)
    [shown] = editor.nvim.exec_lua("return vim.diagnostic.get(0)")
    assert "false at" in shown["message"]
    editor.nvim.input("<Esc>")
    for sorries in [2, 3]:
        editor.nvim.command("silent undo")
        assert editor.text.count("sorry") == sorries
    assert editor.text == "-- typed meanwhile\n" + text


def test_progress_cancel_and_settings(editor, project):
    editor.open(project.write(HOPELESS))
    editor.nvim.exec_lua("require('tiller').setup({ search = { timeout = 100 } })")
    editor.nvim.command("autocmd Progress * let g:progress = v:true")
    editor.nvim.input("/sorry<CR>:Tiller search<CR>")
    eventually(lambda: editor.nvim.vars.get("progress"))
    editor.nvim.command("Tiller cancel")
    eventually(lambda: not editor.nvim.exec_lua("return next(vim.lsp.get_clients()[1].requests)"))
    assert editor.text == HOPELESS
    editor.nvim.exec_lua("require('tiller').setup({ search = { timeuot = 1 } })")
    editor.told("timeuot")
    editor.nvim.command("Tiller serach")
    editor.told("try answer, cancel, fill")


def test_progress_rises_and_ends_with_the_result(editor, project):
    editor.open(project.write(SWAP + INDUCTION))
    editor.nvim.exec_lua("""
        _G.shown = {}
        local keep = function(event) table.insert(shown, event.data) end
        vim.api.nvim_create_autocmd('Progress', { callback = keep })""")
    editor.nvim.command("Tiller fill")
    eventually(lambda: "proved 2 of 2" in str(editor.nvim.exec_lua("return shown")))
    assert all(step["percent"] > 0 for step in editor.nvim.exec_lua("return shown"))


def test_nothing_takes_the_keyboard(editor, new_project):
    editor.nvim.exec_lua("vim.notify, vim.ui.select = unpack(stock)")
    editor.nvim.ui_attach(50, 12)
    editor.nvim.exec_lua("require('tiller').setup({ search = { timeout = 2 } })")
    half = "theorem half (p q : Prop) (h : p) : p ∧ q := by\n  sorry\n"
    editor.open(new_project.write(half))

    def hears(words):
        assert not editor.nvim.api.get_mode()["blocking"]
        return words in editor.nvim.funcs.execute("Tiller messages")

    eventually(lambda: hears("`:Tiller init` adds") and hears("`:Tiller model`"))
    editor.nvim.input("/sorry<CR>:Tiller search<CR>")
    eventually(lambda: hears("`:Tiller answer`"))
    editor.nvim.input("ggO-- 1<Esc>")
    eventually(lambda: editor.text == "-- 1\n" + half)
    editor.nvim.input(":Tiller answer<CR>1<CR><CR>")
    eventually(lambda: "constructor" in editor.text)


def test_health_and_help(editor, project, tmp_path):
    editor.open(project.write(SWAP))
    editor.nvim.command("cd / | silent checkhealth tiller")
    eventually(lambda: f"OK project: {project.root}" in editor.text)
    editor.nvim.exec_lua("vim.lsp.config('tiller', { cmd = { 'no-such-tiller', 'lsp' } })")
    editor.nvim.command("silent checkhealth tiller")
    eventually(lambda: "`no-such-tiller` was not found" in editor.text)

    help_text = (PLUGIN / "doc/tiller.txt").read_text()
    for name in editor.nvim.funcs.getcompletion("Tiller ", "cmdline"):
        assert f":Tiller {name}" in help_text
    (tmp_path / "tiller.txt").write_text(help_text)
    editor.nvim.command(f"helptags {tmp_path}")
    assert "tiller-program" in (tmp_path / "tags").read_text()
