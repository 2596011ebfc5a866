import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { chatOn } from './chat.ts'
import { checkScreen, expect, script, test } from './harness/index.ts'

test('a card shows all that it would allow, and rules apply from the next call', async ({ page, perch }) => {
  const chat = chatOn(page)
  const dir = perch.project('rules', {
    '.claude/settings.json': '{"env":{"A":"1"}}',
    'app.ts': 'const port = 80\nstart(port)\n',
  })
  const long = `touch "safe\u202Etxt.sh" # ${'words '.repeat(4000)}the very end`
  const prompt = script(
    'Work',
    { run: long },
    { edit: 'app.ts', old: '80', new: '8080' },
    { run: 'npm test --silent' },
    { run: 'npm test --verbose' },
    { run: 'mkdir one' },
    { run: 'mkdir two' },
    { write: 'new.txt', content: 'written\n' },
    { text: 'All done.' },
  )
  const { id, path } = await perch.session({ dir, prompt, title: 'Move to port 8080' })
  await perch.open(page, path)

  await expect(chat.card).toContainText('.claude/settings.json')
  await expect(chat.card).toContainText('{"env":{"A":"1"}}')
  await checkScreen(page, 'ask-trust')
  await chat.answer('Trust')

  await expect(chat.card).toContainText('the very end')
  await expect(chat.card.locator('pre mark')).toHaveText('U+202E')
  await expect(chat.button('Read all')).toBeVisible()
  await checkScreen(page, 'ask-long')
  await chat.answer('Deny with a note')
  await page.setViewportSize({ width: 390, height: 370 })
  for (const part of [chat.button('Deny'), chat.card.getByRole('textbox'), chat.button('Stop')]) {
    await expect(part).toBeInViewport({ ratio: 1 })
  }
  await checkScreen(page, 'ask-keyboard')
  await page.setViewportSize({ width: 390, height: 844 })
  await chat.card.getByRole('textbox').fill('Too long')
  await page.reload()
  await expect(chat.card.getByRole('textbox')).toHaveValue('Too long')
  await chat.answer('Deny')

  await expect(chat.card.locator('.line.added')).toContainText('const port = 8080')
  await checkScreen(page, 'ask-edit')
  await chat.answer('Allow')

  await expect(chat.card).toContainText('npm test --silent')
  await checkScreen(page, 'ask-command')
  await chat.answer('Always allow npm test with any harmless arguments in this session')

  await expect(chat.card).toContainText('mkdir one')
  await chat.button('Session details').click()
  await chat.button('Remove npm test').click()
  await expect(chat.button('Remove npm test')).toBeHidden()
  await chat.button('Allow a command or tool').click()
  await page.getByRole('textbox', { name: 'Commands that begin with' }).fill('  mkdir ')
  await chat.button('Add to the allowlist').click()
  await page.getByRole('switch', { name: 'All edits' }).click()
  await expect(page.getByRole('switch', { name: 'All edits' })).toBeChecked()
  await checkScreen(page, 'chat-details')
  expect((await perch.state(id)).spec.allowlist).toEqual([{ prefix: 'mkdir' }])
  await page.goBack()
  await chat.answer('Allow')

  await chat.said('All done.')
  expect(existsSync(join(dir, 'two'))).toBe(true)
  expect(readFileSync(join(dir, 'new.txt'), 'utf8')).toBe('written\n')
})

test('questions, a plan and several asks at once', async ({ page, perch }) => {
  const chat = chatOn(page)
  const plan = '# Add sign-in\n\n1. Add a `users` table\n2. Hash passwords with **argon2**\n3. Test the flow'
  const questions = [
    {
      text: 'Which database should it use?',
      header: 'Database',
      choices: ['Postgres: Needs a server', 'SQLite: One file'],
    },
    { text: 'Which extras?', header: 'Extras', choices: ['Passkeys', 'Email links'], multiple: true },
  ]
  const outside = perch.project('outside', { 'a.txt': 'first file', 'b.txt': 'second file' })
  const prompt = script(
    'Plan sign-in',
    { ask: questions },
    { text: 'Heard: {{result}}', plan },
    { text: 'Noted: {{result}}', plan },
    { calls: [{ read: join(outside, 'a.txt') }, { read: join(outside, 'b.txt') }] },
    { text: 'Read: {{result}}' },
  )
  const { id, path } = await perch.session({ prompt, mode: 'plan', title: 'Add sign-in' })
  await perch.open(page, path)

  await expect(chat.button('Answer')).toBeDisabled()
  await chat.card.getByRole('radio', { name: 'Postgres' }).check()
  await checkScreen(page, 'ask-question')
  await chat.card.getByRole('textbox').first().fill('DuckDB')
  await expect(chat.card.getByRole('radio', { name: 'Postgres' })).not.toBeChecked()
  for (const name of ['Passkeys', 'Email links']) await chat.card.getByRole('checkbox', { name }).check()
  await page.reload()
  await expect(chat.card.getByRole('textbox').first()).toHaveValue('DuckDB')
  await chat.answer('Answer')
  await chat.said(/Heard: .*DuckDB.*Passkeys, Email links/s)
  expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain('DuckDB')

  await expect(chat.card.getByRole('heading', { name: 'Add sign-in' })).toBeVisible()
  await checkScreen(page, 'ask-plan')
  await chat.answer('Revise')
  await chat.card.getByRole('textbox').fill('Keep it shorter')
  await chat.answer('Revise')
  await chat.said(/Noted: .*Keep it shorter/s)
  await chat.answer(/^Mode for the work/)
  await page.getByRole('menuitemradio', { name: /^Accept edits/ }).click()
  await page.reload()
  await expect(chat.card).toContainText('Then Accept edits')
  await chat.answer('Approve')
  await expect(chat.card).toContainText('1 of 2')
  await chat.write()
  await expect(chat.button('Mode: Accept edits')).toBeVisible()
  await chat.button(/^Model:/).click()
  await checkScreen(page, 'chat-model')
  await chat.button('Close').click()

  await chat.answer(/^1 of 2/)
  await expect(chat.card).toContainText('2 of 2')
  const second = (await perch.state(id)).asks![1]!
  await page.goto(`${perch.url}${path}?ask=${second.id}`)
  await expect(chat.card).toContainText('2 of 2')
  await expect(chat.card).toContainText(second.call!.paths![0]!)
  await checkScreen(page, 'ask-several')
  await chat.answer('Allow')
  await expect(chat.card).not.toContainText('of 2')
  await expect(chat.card).toBeFocused()
  await chat.answer('Allow')
  for (const text of [/Read: .*first file/s, /Read: .*second file/s]) await chat.said(text)
})

test('a card that has just appeared or moved takes no tap', async ({ page, fake }) => {
  const chat = chatOn(page)
  const { id, path } = await fake.session()
  await fake.open(page, path)
  await expect(chat.message).toBeVisible()
  const answers: string[] = []
  page.on('request', (request) => void (request.url().includes('/asks/') && answers.push(request.postData()!)))

  // These taps come from inside the page, so that they are early however slow the machine is.
  await page.evaluate(() => {
    const observer = new MutationObserver(() => {
      const allow = document.querySelector<HTMLElement>('[data-ask] .primary')
      if (allow) observer.disconnect()
      allow?.click()
    })
    observer.observe(document.body, { subtree: true, childList: true })
  })
  await fake.prompt(id, 'ask rm -rf build')
  await expect(chat.button('Allow')).toBeEnabled()
  await chat.button('Allow').evaluate((allow: HTMLElement) => {
    document.querySelector<HTMLElement>('[data-dock]')!.style.paddingBottom = '50px'
    allow.click()
  })

  await chat.answer('Deny')
  await expect(chat.card).toBeHidden()
  expect(answers).toEqual(['{"allow":false}'])
})
