import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { chatOn } from './chat.ts'
import { checkScreen, expect, script, test } from './harness/index.ts'

test('a guest watches, pairs and prompts through Funnel', async ({ tailnet, model }) => {
  test.slow()
  const perch = await tailnet.serve('studio', { env: model.env })
  const dir = perch.project('shop')
  const session = await perch.session({ dir, title: 'Shop', prompt: script('Begin', { text: 'Earlier words.' }) })
  const [owner, guest] = [await tailnet.phone(), await tailnet.phone()]
  const [mine, theirs] = [chatOn(owner), chatOn(guest)]

  await test.step('the owner makes a link', async () => {
    await owner.goto(tailnet.url('studio') + session.path)
    await mine.said('Earlier words.')
    await mine.idle()
    await owner.goto(`${tailnet.url('studio')}${session.path}?details=1`)
    await owner.getByRole('link', { name: /^Share/ }).tap()
    await mine.button(/^Work/).tap()
    await expect(owner.getByText('draw out the earlier conversation')).toBeVisible()
    await expect(owner.getByText('may later be run')).toBeVisible()
    await checkScreen(owner, 'share-new')
    await mine.button('Make a public link').tap()
    await guest.goto(await owner.getByText(':8443/#').innerText())
    await checkScreen(owner, 'share-live')
    await owner.goto(tailnet.url('studio') + session.path)
  })

  await test.step('the guest watches from now', async () => {
    await expect(guest.getByText('Nothing yet')).toBeVisible()
    await mine.send(script('Go on', { text: 'The first half', gate: 'shared', more: ' and the second.' }))
    await theirs.said('The first half')
    await expect(guest.getByText('Working')).toBeVisible()
    await model.release('shared')
    await expect(theirs.replies).toHaveText(['The first half and the second.'])
  })

  await test.step('pairs', async () => {
    await guest.getByRole('textbox', { name: /Your name/ }).fill('Ann')
    await checkScreen(guest, 'guest-join')
    await theirs.button('Ask to join').tap()
    await expect(owner.getByText(await guest.getByText(/^\d{3} \d{3}$/).innerText())).toBeVisible()
    await checkScreen(owner, 'share-request')
    await mine.button('Approve').tap()
  })

  await test.step('prompts with a picture, and stays paired after a reload', async () => {
    await expect(theirs.message).toBeVisible()
    await guest.locator('input[type=file]').setInputFiles('public/icons/192.png')
    await expect(theirs.button('Remove the picture')).toBeVisible()
    await theirs.send(script('Add it', { write: 'hello.txt', content: 'hello' }, { text: 'It is **written**.' }))
    await theirs.said('It is written.')
    expect(readFileSync(join(dir, 'hello.txt'), 'utf8')).toBe('hello')
    await guest.reload()
    await expect(guest.getByText('19 turns left')).toBeVisible()
    await expect(theirs.conversation.getByRole('img', { name: 'picture', exact: true })).toBeVisible()
    await checkScreen(guest, 'guest-chat')
  })

  await test.step('and is cut off', async () => {
    await owner.getByRole('link', { name: /Shared by a public link/ }).tap()
    await mine.button('Revoke the link').tap()
    await expect(guest.getByText('This link has ended')).toBeVisible()
    await expect(mine.button('Make a public link')).toBeVisible()
  })
})
