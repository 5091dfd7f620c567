-- The server's messages and questions. None of them takes the keyboard.

local M = {}

local LEVELS = { vim.log.levels.ERROR, vim.log.levels.WARN, vim.log.levels.INFO }

local history = {} ---@type string[]
--- The question that waits for `:Tiller answer`, and the way to answer it.
local waiting ---@type { params: lsp.ShowMessageRequestParams, reply: fun(item?: table) }?

--- Text that would not fit the last line, where Neovim would wait for Enter, is cut.
---@param text string
---@param room integer
---@param ending string
---@return string
function M.fitted(text, room, ending)
  text = text:gsub('%s+', ' ')
  if vim.fn.strdisplaywidth(text) <= room then
    return text
  end
  return vim.fn.strcharpart(text, 0, math.max(0, room - vim.fn.strdisplaywidth(ending))) .. ending
end

---@param text string
---@param level? integer
local function notify(text, level)
  text = 'tiller: ' .. text
  table.insert(history, text)
  -- A plugin that has replaced `vim.notify` has room of its own.
  if debug.getinfo(vim.notify, 'S').source:match('vim/_[^/]*/?editor') then
    text = M.fitted(text, vim.v.echospace - 1, '… (:Tiller messages)')
    -- Neovim's own way to show an error waits for Enter too, as does a second message.
    level = math.min(level or 0, vim.log.levels.WARN)
    vim.cmd.redraw()
  end
  vim.notify(text, level)
end

---@param params lsp.ShowMessageParams
function M.show(_, params)
  notify(params.message, LEVELS[params.type])
end

--- Neovim runs a handler in a coroutine, and sends what that returns.
---@param params lsp.ShowMessageRequestParams
---@return lsp.MessageActionItem|vim.NIL
function M.ask(_, params)
  local handler = coroutine.running()
  if waiting then
    waiting.reply()
  end
  waiting = {
    params = params,
    reply = function(item)
      coroutine.resume(handler, item)
    end,
  }
  notify('`:Tiller answer`: ' .. params.message, vim.log.levels.INFO)
  return coroutine.yield() or vim.NIL
end

function M.answer()
  local question = waiting
  waiting = nil
  if not question then
    return notify('there is no question to answer')
  end
  vim.ui.select(question.params.actions, {
    prompt = question.params.message,
    format_item = function(item)
      return item.title
    end,
  }, question.reply)
end

function M.messages()
  vim.api.nvim_echo({ { table.concat(history, '\n') } }, false, {})
end

return M
